"""The grammars of the rule language and of FEEL."""
