"""Finding procedures: a search that keeps to a deadline, and improves a poor result by itself."""
