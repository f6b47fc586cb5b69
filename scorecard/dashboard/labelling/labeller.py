"""Labelling one answer after another. Nothing here shows a candidate, a score or a ranking."""

from contextlib import suppress

import streamlit as st

from scorecard.base.errors import ScorecardError
from scorecard.base.wording import count
from scorecard.dashboard import session, show
from scorecard.dashboard.governance import auth
from scorecard.dashboard.kept import opening, visit
from scorecard.document.blocks import Finding
from scorecard.metrics.formats import plain_number
from scorecard.metrics.metric import Metric
from scorecard.workspace.labelling.draw import Answer, Draw, next_answer
from scorecard.workspace.labelling.label_file import KeptLabels, keys_in
from scorecard.workspace.labelling.task import fits, look_at
from scorecard.workspace.meeting import LONGEST_NAME
from scorecard.workspace.revising.revision import unused_name
from scorecard.workspace.state import Access, Labelling, Look
from scorecard.workspace.versions import digest_of

_ENDS = {
    "settled": Finding("That is enough: these labels settle the winner.", "Thank you."),
    "no_use": Finding("More labels would not settle the winner.", "It hangs on something else, such as more cases."),
    "question": Finding(
        "A question about these scores or their labels must be answered first.",
        "Whoever may change the study finds it on the Edit page, once any labels from here are in use.",
    ),
}


def current_task() -> Labelling | None:
    task, study = visit.here().state.labelling, session.loaded().opened.study
    return task if task and fits(task, study) else None


def draw_for(labels: KeptLabels) -> Draw:
    study = session.loaded().opened.study
    return session.of_trials(
        "draw", labels.stem, lambda: Draw(study, labels.column, labels.stem), "Reading the answers"
    )


def by_link(unreadable: ScorecardError | None) -> None:
    """All that a link for labelling shows."""
    st.title("Label answers")
    if unreadable or not session.has_study() or not (task := current_task()):
        show.text("There is nothing to label here at the moment. Ask whoever sent you this link.")
        return
    label(task)


def label(task: Labelling) -> None:
    try:
        _label(task)
    except ScorecardError as error:
        if visit.allows(Access.EDIT):
            show.refusal("These answers cannot be labelled.", error)
        else:  # its reasons may name candidates
            show.finding(Finding("The answers cannot be shown.", "Tell whoever sent the link."), "stop", small=True)


def _label(task: Labelling) -> None:
    draw = draw_for(labels := KeptLabels(visit.here().kept, task))
    if refused := st.session_state.pop("label-refused", None):
        show.refusal("That label was not kept.", refused)
    if not (who := _labeller(task)):
        return
    given = labels.read()
    keys = keys_in(given)
    done, to_do = draw.progress(keys)
    look = _look(task, labels, done, draw.size)
    if look.need in _ENDS:
        show.finding(_ENDS[look.need], small=True)
    else:
        this_round = draw.answers(to_do[: look.next_look - done], keys)
        in_all = look.probably_enough and len(draw.answers(to_do[: look.probably_enough - done], keys))
        share = 1 - len({each.case for each in this_round}) / look.next_look
        st.progress(share, _how_many_more(look, len(this_round), in_all))
        _ask(task, labels, next_answer(this_round, given, who), who)
    with st.container(horizontal=True, vertical_alignment="center"):
        if _own_answers():
            st.button("Take back my last label", shortcut="U", type="tertiary", on_click=_undo, args=(labels, who))
        show.note(f"You are labelling as {who}. Each label is kept at once.")


def _how_many_more(look: Look, left: int, in_all: int | None) -> str:
    more = count(left, "more answer")
    if look.need == "too_few":
        return f"{more}, and then the judge's figures can be corrected."
    if in_all is None:
        return (
            f"{more} in this round. So far it looks too close for labels to settle the winner, "
            "so it is fine to stop after any round."
        )
    then = "" if in_all == left else f" This round ends after {left:,}."
    return f"About {count(in_all, 'more answer')} would probably settle the winner.{then}"


def _labeller(task: Labelling) -> str | None:
    if known := (auth.has_sign_in() and auth.actor()) or task.names.get(visit.visitor()):
        return known
    with st.form("labeller"):
        typed = st.text_input("Your name, which is kept with your labels", max_chars=LONGEST_NAME)
        if not st.form_submit_button("Begin", type="primary"):
            return None
    try:
        with visit.here().kept.changing() as state:
            if state.labelling:
                state.labelling.names[visit.visitor()] = unused_name("Your name", typed, (), "")
    except ScorecardError as error:
        show.refusal("That name was not kept.", error)
    else:
        st.rerun()
    return None


def _look(task: Labelling, labels: KeptLabels, done: int, cases: int) -> Look:
    """Only when a round is complete, since a lead that is tested after every label would soon look real by chance."""
    study, look = session.loaded().opened.study, task.look
    if look and look.study == digest_of(study):
        holds = done == look.next_look if look.need in _ENDS else done < look.next_look
        if holds:
            return look
    with st.spinner("Working out whether more labels are needed", show_time=True):
        look = look_at(study, labels, opening.author(), done, cases)
        with suppress(ScorecardError), labels.kept.changing() as state:
            if state.labelling and (state.labelling.column, state.labelling.grades) == (task.column, task.grades):
                state.labelling.look = look
    return look


def _ask(task: Labelling, labels: KeptLabels, answer: Answer, who: str) -> None:
    metric, key = session.loaded().opened.study.rules.metrics[task.metric], f"label:{answer.case!r}:{answer.digest}"
    show.subheader(task.guidance or _question(task, metric))
    if task.guidance and len(task.grades) > 2:
        show.note(f"{metric.way.capitalize()}.")
    # Above the texts, so that the buttons stay in one place. A key for each answer lets a late press label no other.
    with st.container(horizontal=True):
        for grade, title, shortcut in _buttons(task, metric):
            st.button(title, key=f"{key}:{grade}", shortcut=shortcut, on_click=_give, args=(labels, answer, grade, who))
    with st.container(border=True, key="to-label"):
        for title, text in (("Input", answer.input), ("Expected", answer.expected)):
            if text:
                show.long_text(title, text, key=f"{key}:{title}")
        # Whole, or people would judge long answers by their start.
        st.html(show.with_its_lines(show.PARTS.long_text("Answer", answer.output or "(empty)")))


def _question(task: Labelling, metric: Metric) -> str:
    if len(task.grades) > 2:
        return f"Grade this answer on {metric.plain_label}, where {metric.way}."
    return "Does this answer pass?" if metric.better == "higher" else f"Does this answer count as {metric.plain_label}?"


def _buttons(task: Labelling, metric: Metric) -> list[tuple[float, str, str]]:
    """Each grade with its title and its key."""
    if len(task.grades) == 2:
        titles = ("Pass", "Fail") if metric.better == "higher" else ("Yes", "No")
        return [(grade, title, title[0]) for grade, title in zip(task.grades[::-1], titles, strict=True)]
    are_digits = all(grade in range(11) for grade in task.grades)
    keys = [str(int(grade)) if are_digits else str(at) for at, grade in enumerate(task.grades, start=1)]
    keys = [{"10": "X", "11": "Z"}.get(key, key) for key in keys]
    return [
        (grade, show.label(f"Grade {plain_number(grade)}"), key) for grade, key in zip(task.grades, keys, strict=True)
    ]


def _own_answers() -> list[Answer]:
    """Those that this tab labelled since the version was opened."""
    own: list[Answer] = st.session_state.setdefault(f"labelled:{session.serial()}", [])
    return own


def _give(labels: KeptLabels, answer: Answer, grade: float | None, who: str) -> None:
    try:
        labels.give(answer, grade, who)
    except ScorecardError as error:
        st.session_state["label-refused"] = ScorecardError(error.problems)
        return
    _own_answers()[:] = [*(each for each in _own_answers() if each != answer), *([] if grade is None else [answer])]


def _undo(labels: KeptLabels, who: str) -> None:
    if own := _own_answers():
        _give(labels, own[-1], None, who)
