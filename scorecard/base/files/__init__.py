"""The disk: where Scorecard keeps things, and how it writes them."""
