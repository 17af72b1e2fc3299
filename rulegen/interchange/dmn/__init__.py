"""Reads and writes DMN, the standard XML format of decision models."""
