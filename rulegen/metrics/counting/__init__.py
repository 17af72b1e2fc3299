"""Counts cases, in memory or inside a database. The counts name no row."""
