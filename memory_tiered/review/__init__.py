"""Questions for the person, and carrying out their answers."""
