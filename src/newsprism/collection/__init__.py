"""A lasting collection of articles and their stories, in one SQLite file."""
