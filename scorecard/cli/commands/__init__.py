"""One file for each command, apart from those of governance. `registry.py`, one folder up, lists them."""
