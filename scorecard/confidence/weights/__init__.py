"""Would other weights give the same result? Start at `weight_space.py`."""
