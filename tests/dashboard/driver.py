"""The dashboard without a browser."""

import json
import re
from html import unescape

from streamlit.testing.v1 import AppTest

from tests import studies


def plain(label):
    """As the browser shows a label with users' text in it."""
    return label.replace("\u2060\\", "")


class Dashboard:
    def __init__(self):
        # AppTest finds nothing to run in a script that only builds an st.App.
        self.app = AppTest.from_string("import app\napp.main()", default_timeout=60)
        self.run()

    def run(self):
        self.app.run()  # not within the assert, which python -O removes
        assert not self.app.exception
        return self

    def open(self, page):
        self.app.switch_page(str(studies.ROOT / "pages" / f"{page}.py"))
        return self.run()

    def upload(self, files):
        self.open("study").app.file_uploader[0].set_value([(name, data, "text/plain") for name, data in files])
        return self.run()

    def fill(self, kind, label, value):
        """Within a form, which sends nothing until its button is clicked."""
        next(widget for widget in getattr(self.app, kind) if widget.label == label).set_value(value)
        return self

    def set(self, kind, label, value):
        return self.fill(kind, label, value).run()

    def click(self, label):
        next(button for button in self.app.button if plain(button.label).startswith(label)).click()
        return self.run()

    @property
    def markup(self):
        return " ".join(element.proto.body for element in self.app.get("html"))

    @property
    def text(self):
        return unescape(re.sub(r"<[^>]*>", " ", self.markup))

    @property
    def plotted(self):
        traces = json.loads(self.app.get("plotly_chart")[0].proto.spec)["data"]
        return sorted(ids[0] for trace in traces for ids in trace.get("customdata", []))
