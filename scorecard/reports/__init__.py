"""Sentences, tables and figures that show an outcome. Nothing here decides anything."""
