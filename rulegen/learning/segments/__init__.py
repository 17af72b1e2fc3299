"""The `rules` method for an amount, which gives segments with their means."""
