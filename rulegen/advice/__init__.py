"""Shows what one rule does on a table, and suggests edits to it."""
