"""What decisions mean: evaluating them, checking their tables, and linking tasks to them."""
