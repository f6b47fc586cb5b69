"""The files of evaluation tools. Each reader gives runs, and `unify.py` makes one table of trials from all of them."""
