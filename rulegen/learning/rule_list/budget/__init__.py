"""Learns rules that all flag one class, within a budget or at a stated precision."""
