"""Which sections go in the report, the memo, the slides, the workbook and the notebook."""
