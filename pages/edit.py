from scorecard.dashboard import blind, session, show
from scorecard.dashboard.editor import page
from scorecard.dashboard.kept import opening, visit
from scorecard.document.blocks import Finding

show.title("Edit" if session.has_study() else "New study")
if visit.may_edit():
    if session.is_blind():
        show.finding(Finding("This page shows the files as they are. Reveal the names to use it."), small=True)
        blind.button()
    elif session.has_study() and not opening.is_the_latest():
        show.text("Only the latest version can be changed. Go to that, or restore this one on the History page.")
    else:
        page.page()
