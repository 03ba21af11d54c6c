"""Word pieces and int8 vectors from multilingual MiniLM."""
