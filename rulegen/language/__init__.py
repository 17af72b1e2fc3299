"""Parses the rule language into a rule book, and prints a rule book back."""
