"""Freezing a plan, its checks and sign-offs, and the runs that record them."""
