"""Knowledge graphs: their embeddings, their names, and the concepts that articles mention."""
