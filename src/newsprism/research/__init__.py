"""The papers' systems and their one training loop. Nothing outside this package imports torch."""
