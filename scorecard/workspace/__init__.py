"""New versions of a study."""
