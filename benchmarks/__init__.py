"""Simulations and benchmarks. Each has a make target, and none runs with the tests."""
