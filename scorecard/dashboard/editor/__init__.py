"""The Edit page, a module for each step. It shows no score and no ranking."""
