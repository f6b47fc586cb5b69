"""The hard gates, one file for each kind."""
