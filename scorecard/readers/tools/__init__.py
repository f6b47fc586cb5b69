"""What the readers of evaluation tools share. Each tool's own is in `formats/`."""
