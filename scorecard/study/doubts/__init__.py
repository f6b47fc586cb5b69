"""Checks on rows and values that may raise a question."""
