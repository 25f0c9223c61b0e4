"""Reading turns as talk: their sentences, who really speaks in them, and their summary."""
