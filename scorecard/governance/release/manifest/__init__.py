"""The signed manifest of an approved decision, and the bundle that lets anyone verify it."""
