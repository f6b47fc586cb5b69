"""The ledger, its events, and a study with its ledger."""
