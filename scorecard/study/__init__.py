"""A plan joined with its checked trials. Start at `load.py`."""
