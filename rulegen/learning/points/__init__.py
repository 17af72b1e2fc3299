"""Learns rules that add up: scorecards for two classes, and adjustments to a base for an amount."""
