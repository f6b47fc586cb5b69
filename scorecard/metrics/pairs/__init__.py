"""The arithmetic of verdicts on two answers at a time."""
