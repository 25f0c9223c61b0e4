"""The one way in which anything is erased. `forgetting.preview` says what would go, and `apply` does it."""
