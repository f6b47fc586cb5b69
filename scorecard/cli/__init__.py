"""The command line. Slow libraries are imported inside the commands that need them."""
