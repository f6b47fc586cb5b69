"""The readers of evaluation tools' files."""
