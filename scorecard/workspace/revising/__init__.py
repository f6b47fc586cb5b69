"""A study's next version: its plan with other values in it, or other trial files."""
