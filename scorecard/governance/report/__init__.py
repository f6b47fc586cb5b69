"""Governance in sentences, tables and JSON."""
