"""Moves the thresholds that a decision depends on to where the cases show that they belong."""
