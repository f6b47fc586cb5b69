"""The brief: the answer on one page, in the terms of the work."""
