"""One file for each kind of gate. `registry.py`, one folder up, lists them."""
