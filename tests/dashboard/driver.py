"""The dashboard without a browser."""

import json
import re
from html import unescape

from streamlit.testing.v1 import AppTest

from scorecard.workspace.versions import read_version
from tests import studies


def plain(label):
    """As the browser shows a label with users' text in it."""
    return label.replace("\u2060\\", "")


class Dashboard:
    """A tab of one browser. AppTest has no cookies, so the browser's is put where a cookieless tab keeps its own."""

    def __init__(self, browser="first", **address):
        # AppTest finds nothing to run in a script that only builds an st.App.
        self.app = AppTest.from_string("import app\napp.main()", default_timeout=60)
        self.browser = self.app.session_state["unknown-browser"] = browser
        self.app.query_params.update(address)
        self.is_unfolded = False
        self.run()

    @property
    def address(self):
        return {name: value for name, value in self.app.session_state["address-now"].parameters.items() if value}

    def elsewhere(self, browser=None, **address):
        """Its address, or another, in a new tab: by default a reload."""
        return Dashboard(browser or self.browser, **(address or self.address))

    @property
    def kept(self):
        return self.app.session_state["visit"].kept

    def saved(self):
        """The latest version, read afresh from the disk."""
        return read_version(self.kept, self.kept.state.versions[-1])

    def token(self, access):
        return self.kept.token(self.kept.state, access)

    def run(self):
        if self.is_unfolded:  # AppTest cannot click an expander, and does not send its state
            self.app.session_state["appendix"] = True
        self.app.run()  # not within the assert, which python -O removes
        assert not self.app.exception, "\n".join(
            [*self.app.exception[0].stack_trace[-4:], self.app.exception[0].message]
        )
        return self

    def open(self, page):
        """The page "appendix" is the Overview with its appendix unfolded."""
        self.is_unfolded = page == "appendix"
        self.app.switch_page(str(studies.ROOT / "pages" / f"{'overview' if self.is_unfolded else page}.py"))
        return self.run()

    def slides(self):
        """Itself, on each slide from the first to the last."""
        self.open("present")
        while not self.app.button(key="stage-back").disabled:
            self.click("Back")
        yield self
        while not self.app.button(key="stage-next").disabled:
            yield self.click("Next")

    def upload(self, files):
        if self.app.title[:1] and self.app.title[0].value == "Scorecard":
            self.app.switch_page(str(studies.ROOT / "pages" / "study.py"))
        else:
            self.open("study")
        self.app.file_uploader[0].set_value([(name, data, "text/plain") for name, data in files])
        return self.run()

    def fill(self, kind, label, value):
        """Within a form, which sends nothing until its button is clicked."""
        next(widget for widget in getattr(self.app, kind) if plain(widget.label) == label).set_value(value)
        return self

    def set(self, kind, label, value):
        return self.fill(kind, label, value).run()

    def click(self, label):
        next(button for button in self.app.button if plain(button.label).startswith(label)).click()
        return self.run()

    def download(self, name):
        self.app.download_button(key=f"download:{name}").click()
        return self.run()

    def value(self, kind, label):
        return next(widget for widget in getattr(self.app, kind) if plain(widget.label) == label).value

    @property
    def buttons(self):
        return [plain(each.label) for each in self.app.main.button]

    @property
    def markup(self):
        return " ".join(element.proto.body for element in self.app.get("html"))

    @property
    def text(self):
        return unescape(re.sub(r"(?s)<(style|script)>.*?</\1>|<[^>]*>", " ", self.markup))

    @property
    def plotted(self):
        traces = json.loads(self.app.get("plotly_chart")[0].proto.spec)["data"]
        return sorted(ids[0] for trace in traces if "hovertext" in trace for ids in trace["customdata"])
