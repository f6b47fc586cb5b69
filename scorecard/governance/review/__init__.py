"""Review threads and the final gate. Start at `state.py` for reading, and at `actions.py` for writing."""
