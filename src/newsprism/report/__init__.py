"""Results as people read them: self-contained HTML pages, and text for a terminal."""
