"""What an article may be about, and what kind of text it may be."""

TOPICS = (
    *("conflict", "crime", "culture", "disaster", "economy", "education", "environment", "health"),
    *("lifestyle", "politics", "religion", "science", "society", "sport", "technology", "weather"),
)
KINDS = ("news", "opinion", "roundup", "evergreen")
