"""The arithmetic of likely ranges, which the aggregates share."""
