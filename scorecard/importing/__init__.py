"""From bare results to a first plan."""
