"""A metric, the aggregates that it can use, and its figures as text."""
