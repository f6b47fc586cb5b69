"""The slides of a selection meeting, for the Present page and as a PowerPoint file."""
