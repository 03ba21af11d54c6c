"""Fetching: HTTP, the guard against private addresses, robots.txt and politeness."""
