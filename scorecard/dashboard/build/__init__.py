"""The Build page, a module for each step. Nothing here shows a score before the weights are declared."""
