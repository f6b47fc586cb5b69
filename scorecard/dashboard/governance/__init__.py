"""Signing in, and the parts of the pages that use a ledger."""
