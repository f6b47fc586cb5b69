"""The governance wing: from a frozen plan, through review and a decision, to production."""
