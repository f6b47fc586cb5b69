"""Would other cases give the same result? Start at `uncertainty.py`."""
