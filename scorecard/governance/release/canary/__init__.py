"""Production observations, the verdict on them, and their failed cases."""
