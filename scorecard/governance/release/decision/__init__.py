"""The owner's decision, its approvals, and what voids them."""
