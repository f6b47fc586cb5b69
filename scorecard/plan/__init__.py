"""A plan: its models, its checks, its rules and their digest."""
