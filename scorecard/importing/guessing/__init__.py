"""Guessing what a table without a plan holds: by its values and its shape first, and by its titles second."""
