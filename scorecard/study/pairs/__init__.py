"""From a table of A against B to a study's comparisons. Each is two rows of the trials, one for each side."""
