"""Knowledge graphs: their embeddings, their names, and the concepts that articles mention."""

EMBEDDINGS = ("transe", "rotate", "complex", "distmult", "simple", "quate")
