"""How alike two articles are, and why."""
