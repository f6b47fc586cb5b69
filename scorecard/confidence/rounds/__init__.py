"""Who stops after each round. Start at `replay.py`."""
