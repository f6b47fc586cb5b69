"""The hard gates. Start at `gate.py`."""
