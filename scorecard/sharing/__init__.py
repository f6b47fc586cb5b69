"""Copies of a study without its names."""
