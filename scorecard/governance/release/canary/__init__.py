"""Judging production observations."""
