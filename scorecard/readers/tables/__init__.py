"""The readers of plain tables."""
