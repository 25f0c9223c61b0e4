"""The one way in which anything is erased. `planning` says what would go, and `applying` does it."""
