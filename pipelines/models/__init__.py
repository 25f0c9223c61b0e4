"""Asking a language model: requests, replies, the night's limits and the backends."""
