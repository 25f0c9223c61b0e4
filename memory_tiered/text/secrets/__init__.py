"""Finding secrets in text: by their form, by their place, and by a word for one that stands near."""
