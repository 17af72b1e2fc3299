"""Splits the rows of a table by their values, so that copies of one case stay together."""
