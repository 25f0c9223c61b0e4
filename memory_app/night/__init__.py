"""The night as a whole: its stages in order, and running it unattended."""
