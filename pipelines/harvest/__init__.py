"""Transcripts become L1 sessions. Start at `stage`."""
