"""Spells, lays out and splits the text of SQL, whatever the query."""
