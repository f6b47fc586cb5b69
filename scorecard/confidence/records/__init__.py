"""The analysis and the comparison as JSON."""
