"""A study that is run in rounds: which trials count when, and who was stopped."""
