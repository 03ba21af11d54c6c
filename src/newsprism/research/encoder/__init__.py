"""Train the default's encoder: distil the base model, teach it news, and tune it on ratings."""
