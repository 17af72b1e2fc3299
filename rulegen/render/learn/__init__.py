"""Puts what `learn` finds into text and notes."""
