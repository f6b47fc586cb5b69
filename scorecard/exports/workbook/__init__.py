"""The exported Excel workbook."""
