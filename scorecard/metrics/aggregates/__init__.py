"""One file for each aggregate. `registry.py` lists them."""
