"""Mutates real files and feeds them to every reader. `make fuzz` runs it; docs/formats.md has the method."""
