"""People label answers that Scorecard draws: the draw, the file of their labels, and the version that uses it."""
