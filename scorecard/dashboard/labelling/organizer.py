"""The side of whoever may change the study: what is to be labelled, the link for others, and using the labels."""

from functools import partial

import streamlit as st

from scorecard.base import limits
from scorecard.base.errors import ScorecardError
from scorecard.base.wording import count, series
from scorecard.dashboard import choices, session, show
from scorecard.dashboard.address import Address
from scorecard.dashboard.kept import links, saving, visit
from scorecard.dashboard.labelling import labeller
from scorecard.metrics.formats import heading
from scorecard.metrics.metric import Metric
from scorecard.metrics.ranges.panel import FEWEST_UNITS
from scorecard.study.labels.label_files import ANSWER
from scorecard.workspace.labelling.draw import BY
from scorecard.workspace.labelling.label_file import KeptLabels
from scorecard.workspace.labelling.task import are_in_use, task_for, usual_ends, with_the_labels
from scorecard.workspace.state import Access, Cause, Labelling


def set_up(metrics: list[Metric], earlier: Labelling | None) -> None:
    study, names = session.loaded().opened.study, [each.name for each in metrics]
    usual = earlier.metric if earlier else names[0]
    name = usual
    if len(names) > 1:
        name = choices.one(
            "Whose judge to check", names, "to_label", usual, lambda each: heading(study.rules.metrics[each])
        )
    guidance = st.text_input(
        "What should people ask themselves about each answer?",
        earlier.guidance if earlier else "",
        max_chars=limits.TEXT_LENGTH,
        placeholder="such as: Does it solve the customer's problem?",
    )
    show.note("The labels so far stay, so reword the question without changing what it asks." if earlier else "")
    metric = study.rules.metrics[name]
    low, high = usual_ends(study, metric)
    if metric.quantity.kind != "share":
        if earlier and earlier.metric == name:
            low, high = (round(earlier.grades[at] * metric.factor) for at in (0, -1))
        lowest, highest = st.columns(2)
        low = lowest.number_input("The lowest grade that the judge could give", value=low, step=1)
        high = highest.number_input("The highest", value=high, step=1)
        show.note("Labels that were given on other grades stay kept, and do not count." if earlier else "")
    if not st.button("Change the task" if earlier else "Start labelling", type="secondary" if earlier else "primary"):
        return
    try:
        task = task_for(study, metric, guidance, (low, high))
        labeller.draw_for(KeptLabels(visit.here().kept, task))
    except ScorecardError as error:
        show.refusal("These answers cannot be labelled.", error)
        return
    task.names = earlier.names if earlier else {}
    task.look = earlier.look if earlier and (earlier.metric, earlier.grades) == (name, task.grades) else None
    visit.change(lambda state: setattr(state, "labelling", task))
    st.rerun()


def use_the_labels(task: Labelling) -> None:
    labels = KeptLabels(visit.here().kept, task)
    if (data := labels.data) is None:
        return
    st.header("The labels so far")
    given = (table := labels.read()).drop_duplicates(["case", ANSWER, BY])[BY].value_counts()
    by_whom = series([f"{answers:,} by {name}" for name, answers in given.items()])
    show.text(f"{count(int(given.sum()), 'label')}: {by_whom}.")
    if are_in_use(study := session.loaded().opened.study, labels):
        show.link("overview", "See the result", "This version of the study has all of them.")
    else:
        show.note("They change no figure until you use them. Only whole rounds count in full.")
        cases, needed = table["case"].nunique(), min(FEWEST_UNITS, study.case_count or 0)
        if cases < needed and not study.rules.metrics[task.metric].checked_by:
            show.note(f"They cover {cases} of the {needed} cases that a figure needs. Used now, they choose nobody.")
        if study.rules.requirements.signatures:
            show.note("This plan requires signatures, so nobody qualifies until the file of labels is signed too.")
        saving.button("Use the labels", partial(with_the_labels, labels=labels), Cause.LABELS)
    show.download("Download the labels", data, labels.name)


def share_the_work() -> None:
    st.header("Share the work")
    show.text("Whoever has this link can read the inputs and the answers, and label them. They see nothing else.")
    origins = links.origins_for_others()
    for origin in origins or [links.own_origin()]:
        st.code(links.link(origin, "label", Address(visit.token(Access.LABEL))), language=None, wrap_lines=True)
    if not origins:
        show.note(f"It works only on this machine. {links.HOW_TO_OPEN_IT}")
