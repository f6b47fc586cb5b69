"""From a plan's sources to one table of trials."""
