"""Before and during a run: how many trials a study takes, and which to run next."""
