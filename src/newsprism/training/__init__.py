"""Fit the shipped weights, or a user's own, from a folder of data."""
