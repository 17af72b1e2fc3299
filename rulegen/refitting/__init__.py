"""Fits the thresholds and amounts of existing rules to new data, and changes nothing else."""
