"""A plan as it is written, in pydantic models."""
