"""Formats that are declared: how to know one, where its records are, and which field is which."""
