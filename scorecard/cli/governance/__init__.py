"""The commands that use a ledger or a key."""
