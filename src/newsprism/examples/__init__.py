"""A few dozen invented articles, for the demo and for a first look at the web app."""

from pathlib import Path

EXAMPLES = Path(__file__).with_name("articles.jsonl")
