"""Reads the sheets of a workbook: their cells, headers, declarations, decisions and tests."""
