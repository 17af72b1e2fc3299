"""Measures how far each input has shifted from a baseline, by its population stability index."""
