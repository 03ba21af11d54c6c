"""What a collection keeps in its file, and how it is read back."""
