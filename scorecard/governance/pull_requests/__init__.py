"""The review loop on a pull request of GitHub's. Start at `actions.py`."""
