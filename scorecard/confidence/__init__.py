"""How sure the winner is: other cases, other weights, and what would pass."""
