"""Describes tables and charts as data, which `templates/html/drawing.html.j2` draws."""
