"""Starting a thread: from a gate, a candidate or a case on any page, and the form that this leads to."""

from typing import get_args

import streamlit as st

from scorecard.base import bundled
from scorecard.base.errors import refusal
from scorecard.dashboard import address, choices, session
from scorecard.dashboard.governance import drafts, ledger
from scorecard.governance.ledger.records import Topic, TopicKind
from scorecard.governance.review import report
from scorecard.governance.review.actions import open_thread
from scorecard.governance.review.state import Review
from scorecard.governance.review.topics import names_of

CHOSEN_THREAD = "thread"
_STARTED = "comment-started"
_KINDS: dict[TopicKind, str] = {kind: "The study" if kind == "study" else f"A {kind}" for kind in get_args(TopicKind)}


def thread_at_hand(default: str) -> str:
    """The first default stays while others write, so that no thread changes under a half-written reply."""
    first = st.session_state.setdefault(f"{CHOSEN_THREAD}:first:{session.serial()}", default)
    return str(address.choice(CHOSEN_THREAD) or first)


def is_offered() -> bool:
    """A comment under an alias would mean nothing once the names are back."""
    return ledger.chosen() is not None and not session.is_blind()


def button(topic: Topic, key: str = "") -> None:
    if is_offered() and st.button(
        f"Comment on this {topic.kind}", key=f"comment:{key}:{topic!r}", icon=":material/add_comment:", type="tertiary"
    ):
        _start(topic)


def on_one_of(label: str, kind: TopicKind, names: dict[str, str]) -> None:
    """For a table, whose cells can hold no button. `names` has what each is called there."""
    if is_offered():
        key = f"comment-on:{kind}:{st.session_state.get(_STARTED, (0,))[0]}"
        name = st.selectbox(label, list(names), None, names.__getitem__, key=key, placeholder="Choose one", width=320)
        if name is not None:
            _start(Topic(kind, candidate=name) if kind == "candidate" else Topic(kind, name))


def _start(topic: Topic) -> None:
    times, *_ = st.session_state.get(_STARTED, (0,))
    st.session_state[_STARTED] = times + 1, session.serial(), topic
    st.switch_page(bundled.PAGES / "review.py")


def started() -> Topic | None:
    """What the reviewer came here to comment on."""
    _, serial, topic = st.session_state.get(_STARTED, (0, 0, None))
    return topic if serial == session.serial() else None


def _draft(review: Review) -> str:
    return f"objection:{review.governed.task}"


def is_begun(review: Review) -> bool:
    return bool(started()) or drafts.holds(_draft(review), "text")


def form(review: Review) -> None:
    begun, times = started() or Topic(), st.session_state.get(_STARTED, (0,))[0]
    draft = _draft(review)
    key = f"{drafts.key(draft)}:{times}"
    kind = st.segmented_control(
        "It is about",
        list(_KINDS),
        format_func=_KINDS.__getitem__,
        default=begun.kind,
        required=True,
        key=f"{key}:kind",
        persist_state="session",
    )
    kind, name, candidate = kind or "study", None, None
    left, right = st.columns(2)
    if kind not in ("study", "candidate"):
        with left:
            name = _one_of(kind, review, begun.name if kind == begun.kind else None, key, "Choose one")
    if kind not in ("study", "weight"):
        with left if kind == "candidate" else right:
            blank = "Choose one" if kind == "candidate" else "All candidates"
            candidate = _one_of("candidate", review, begun.candidate, key, blank)
    text = st.text_area("Your objection or question", **drafts.box(draft, "text"))
    st.caption("It stays in the ledger for good, with the plan and the trial files that it was raised on.")
    is_sent = st.button("Open the thread", key=f"{key}:send", type="primary")
    if not is_sent:
        return
    with ledger.or_refused("No thread was opened."):
        if kind != "study" and (candidate if kind == "candidate" else name) is None:
            raise refusal(kind, "choose the one that it is about.")
        done = open_thread(review.governed, text, Topic(kind, name, candidate))
        drafts.clear(draft)
        st.session_state[_STARTED] = times + 1, 0, None
        address.choose(CHOSEN_THREAD, done.thread.id)
        ledger.done(report.in_brief(done))


def _one_of(kind: TopicKind, review: Review, default: str | None, key: str, blank: str) -> str | None:
    names = names_of(kind, review.now)
    offered = names[: choices.MOST_TO_OFFER]
    offered += [default] if default is not None and default in names and default not in offered else []
    labels = _gate_labels(review) if kind == "gate" else {}
    return st.selectbox(
        "Metric" if kind == "weight" else kind.capitalize(),
        offered,
        index=offered.index(default) if default in offered else None,
        format_func=lambda name: labels.get(name, name),
        key=f"{key}:{kind}",
        persist_state="session",
        placeholder=blank if len(offered) == len(names) else f"{blank}, or type its id",
        accept_new_options=len(offered) < len(names),
    )


def _gate_labels(review: Review) -> dict[str, str]:
    """As the Gates page has them, with the name that a thread goes by."""
    if (outcome := review.now.outcome) is None:
        return {}
    labels = {gate.name: gate.label for gate in outcome.all_gates}
    return {name: label if label == name else f"{label} ({name})" for name, label in labels.items()}
