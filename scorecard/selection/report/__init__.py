"""An outcome in sentences, tables and JSON."""
