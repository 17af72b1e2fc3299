"""Writes a rule book as DMN 1.3, which is the latest version that every modeller opens."""

from rulegen.interchange.dmn.write.document import write_book

__all__ = ["write_book"]
