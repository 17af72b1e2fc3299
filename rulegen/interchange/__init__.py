"""Converts rule files to and from decision tables in other formats."""
