"""Files in, a checked study out."""
