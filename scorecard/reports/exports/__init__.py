"""Files that stand alone: a report, a notebook, a workbook and a memo. Start at `formats.py`."""
