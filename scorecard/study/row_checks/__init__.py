"""Checks on the rows of a study's tables. Each may refuse them, leave some out or raise a question."""
