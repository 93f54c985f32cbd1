"""Reading documents: each format gives blocks of text, and those become sentences."""
