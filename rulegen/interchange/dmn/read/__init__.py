"""Reads a DMN file as a rule book, or refuses by name and place what the language cannot mean."""

from rulegen.interchange.dmn.read.book import read_book

__all__ = ["read_book"]
