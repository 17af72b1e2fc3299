"""The language server, which presents the language service to editors."""
