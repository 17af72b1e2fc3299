"""Builds the page with NiceGUI. Each part shows a `Session`, and changes only its text."""
