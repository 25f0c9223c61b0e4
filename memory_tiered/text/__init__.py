"""Plain functions on text, which need no store."""
