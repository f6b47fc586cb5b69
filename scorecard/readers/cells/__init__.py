"""From a table's cells to names, numbers and errors."""
