"""The language service: all that `check`, the language server and the workbench know of a text."""
