"""Translates between the text of one cell and the rule language."""
