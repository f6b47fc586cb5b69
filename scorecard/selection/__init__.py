"""From a study to its outcome: scores, the frontier, scenarios and switching."""
