"""Reading a format 1 fixture into a study."""
