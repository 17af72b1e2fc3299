"""Puts what an edit changes into text, JSON and notes."""
