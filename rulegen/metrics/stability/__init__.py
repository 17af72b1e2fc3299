"""Compares cases with earlier ones: the drift among the rules, and each input's stability."""
