"""The analysis in sentences, tables, charts and JSON."""
