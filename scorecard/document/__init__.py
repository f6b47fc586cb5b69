"""A document's blocks, and a renderer for each medium."""
