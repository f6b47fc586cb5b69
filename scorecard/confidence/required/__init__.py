"""`--require`: whether a candidate passes a build. Start at `standing.py`."""
