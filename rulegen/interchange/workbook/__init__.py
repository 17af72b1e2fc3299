"""Writes rules as a workbook, and reads them back from one that people have edited or typed."""
