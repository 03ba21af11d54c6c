"""Measure systems against labels and ratings."""
