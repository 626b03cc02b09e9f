"""Finding eval items in training corpora. Internal."""
