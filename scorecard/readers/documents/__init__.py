"""Strict JSON and YAML."""
