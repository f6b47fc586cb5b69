"""The exported notebook, with its independent audit."""
