"""Keys, and the signatures of trial files."""
