"""Defines the immutable, typed model of a rule file."""
