"""Puts what `measure` finds into text, JSON and notes."""
