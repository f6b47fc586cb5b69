"""Pure functions in a fixed order: aggregate, gates, score the eligible, Pareto, scenarios."""
