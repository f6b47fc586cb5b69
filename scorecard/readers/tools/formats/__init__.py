"""One reader for each evaluation tool, with the modules that only it needs."""
