"""Learns segments of an amount, with the search for rule lists."""
