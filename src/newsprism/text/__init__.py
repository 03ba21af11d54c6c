"""What can be read off a text without the transformer."""
