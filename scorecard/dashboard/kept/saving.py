"""The one way in which a page saves a new version. A frozen plan is frozen again in the same step, or not saved."""

from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from scorecard.base.errors import ScorecardError, refusal
from scorecard.base.wording import printable
from scorecard.dashboard import address, session, show
from scorecard.dashboard.governance import auth, ledger
from scorecard.dashboard.kept import opening, visit
from scorecard.document.blocks import Finding
from scorecard.governance.checklist import actions
from scorecard.governance.checklist.state import with_checklist
from scorecard.governance.ledger.governed_study import govern
from scorecard.governance.ledger.store import Ledger
from scorecard.governance.release.decision.guard import check_before_freezing
from scorecard.plan.checklist import Freeze
from scorecard.study.study import Study
from scorecard.workspace.drafts.draft import has_entries
from scorecard.workspace.revising.fixture_plan import with_a_plan
from scorecard.workspace.revising.revision import Past, Revision
from scorecard.workspace.state import Access, Cause, State
from scorecard.workspace.versions import Opened, add_on_top, digest_of, in_its_place, writable_origin, written_to

Revise = Callable[[Study, Past], Revision]  # of the latest version, which has a plan


def freeze() -> Freeze | None:
    """How the ledger has the plan, if it was ever frozen there."""
    return _frozen(session.loaded().named.declared.study)


def _frozen(study: Study) -> Freeze | None:
    on_record = study.on_record
    return on_record.freeze if on_record and on_record.freeze and on_record.freeze.steps else None


def may_write_files() -> bool:
    return visit.allows(Access.EDIT) and visit.is_the_servers_own() and auth.why_not_an_owner() is None


def button(
    title: str,
    revise: Revise,
    cause: Cause,
    *,
    after: Callable[[State], None] = lambda _: None,
    base: Callable[[], Opened] | None = None,
    is_pressed: bool = False,
) -> None:
    """`after` goes into the same write. `base` opens the latest version, on a page that shows an earlier one."""
    if not visit.may_edit() or not _may_save(is_of_the_latest=bool(base) or opening.is_the_latest()):
        return
    key, reason, may_void = f"save:{title}:{session.serial()}", "", False
    file = _file_to_freeze() if freeze() else None
    if freeze():
        show.note("This plan is frozen, so a new version is frozen too, and the ledger records why.")
        reason, may_void = st.text_input("Why does it change?", key=f"{key}:reason"), ledger.may_void(key)
        title += f", write it to {printable(file.name)} and freeze it" if file else " and freeze it"
    if not (st.button(show.label(title), key=key, type="primary") or (is_pressed and not freeze())):
        return
    with ledger.or_refused("It was not saved.", key, doing="Saving the new version"):
        latest = base() if base else None
        _save(latest, revise, cause, after, _Freezing(reason, may_void, file) if freeze() else None)
        st.rerun()


def _may_save(*, is_of_the_latest: bool) -> bool:
    if not is_of_the_latest:
        show.note("Only the latest version can be changed. Go to that, or restore this one on the History page.")
    elif ledger.is_unreadable():
        show.note("Until the ledger can be read, nobody knows whether this plan is frozen, so it cannot be saved.")
    elif freeze() and session.is_blind():
        show.note("This plan is frozen, and a change to it is written to the ledger. Reveal the names first.")
    else:
        return not freeze() or ledger.is_an_owner()
    return False


def _file_to_freeze() -> Path | None:
    """The server's plan, which CI and the commands go by."""
    path, study = visit.here().state.path, session.loaded().opened.study
    return Path(path) if path and study.plan and Path(path).name == study.file.name and may_write_files() else None


class _Freezing(NamedTuple):
    reason: str
    may_void: bool
    file: Path | None  # to write first

    def freeze(self, book: Ledger, base: Study, new: Study) -> None:
        governed = govern(new, book)
        if new.task != base.task and governed.path is None:
            raise refusal("task", "the ledger knows this study by its task, so another would shed the freeze. Keep it.")
        if not self.may_void:
            check_before_freezing(governed, new.version)
        actions.freeze(governed, self.reason)


def _save(
    latest: Opened | None, revise: Revise, cause: Cause, after: Callable[[State], None], freezing: _Freezing | None
) -> None:
    own, loaded, view = visit.here(), session.loaded(), address.current().view
    author, book, frozen = opening.author(), ledger.given(), freeze()
    names = [*(each.name for each in own.state.versions), *(each.version for each in (frozen.steps if frozen else ()))]
    base = latest or loaded.opened
    if latest and has_entries(own.kept.state.draft):  # its amounts may be in another unit than that version's
        raise refusal("The draft", "the Edit page has changes to the latest version. Save or discard them first.")
    if latest and book and not freezing and _frozen(with_checklist(latest.study, book)):
        raise refusal("The latest version", "it is frozen under another task. Change it on the Edit page instead.")
    past = Past(names, own.kept.state.has_shown_ranking, is_frozen=bool(frozen))
    new = revise(with_a_plan(latest.study) if latest else loaded.editable.study, past)
    is_another_plan = new.study.version != base.study.version
    if (file := freezing.file if freezing and is_another_plan else None) and not writable_origin(own.state, new.study):
        why = "it is frozen, and cannot take this version: it is read-only, or its trial files are other ones."
        raise refusal(printable(file.name), f"{why} Put the new results beside it, or ask whoever keeps that file.")
    # Nothing in here touches the session, where another click could interrupt it.
    with own.kept.changing() as state:
        known = state.origin_digest or digest_of(base.study)
        with written_to(file, new.study, known) if file else nullcontext(in_its_place(own.state, new.study)) as study:
            add_on_top(own.kept, state, base, new._replace(study=study), cause, author)
            state.origin_digest = digest_of(study) if file else state.origin_digest
            after(state)
            own.kept.store(state)
            if freezing and book and is_another_plan:
                freezing.freeze(book, base.study, study)
    for key in (address.VERSION, address.TRIED_ON, address.WHAT_IF):
        view.pop(key, None)
    session.use(own.kept.id, Opened(study, state.latest), state.alias_seed)
    late = " The reports will say that the rules changed after a ranking was seen." if new.is_late else ""
    done = "Saved and frozen" if freezing and is_another_plan else "Saved"
    visit.tell(
        Finding(
            f"{done} as {'a new version' if session.is_blind() else study.version}.",
            f"The History page has the earlier ones.{late}",
        )
    )


def write_to_file(path: Path) -> None:
    """The version that is shown, in place of the plan that the server was started on."""
    own, study = visit.here(), session.loaded().opened.study
    try:
        if not may_write_files() or writable_origin(own.state, study) != path:
            cause = "it holds its own trials, is read-only, or has other trial files than this version."
            raise refusal(printable(path.name), f"{cause} Download this version on the Export page instead.")
        with own.kept.changing() as state, written_to(path, study, state.origin_digest) as written:
            state.origin_digest = digest_of(written)
            own.kept.store(state)
    except ScorecardError as error:
        visit.tell(error)
        return
    session.close()
    visit.tell(Finding(f"Written to {printable(path.name)}."))
