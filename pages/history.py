from scorecard.dashboard import show
from scorecard.dashboard.kept import history

show.title("History")
history.page()
