"""Read articles and pairs from files, and write results to them."""
