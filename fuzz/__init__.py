"""Mutates real files and feeds them to every reader. `make fuzz` runs it; docs/development.md has the method."""
