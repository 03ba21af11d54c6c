"""Whether an article reads like satire, a hoax or propaganda, and which sentences suggest so."""
