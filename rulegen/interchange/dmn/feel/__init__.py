"""Translates between FEEL, which is DMN's expression language, and the model's expressions."""
