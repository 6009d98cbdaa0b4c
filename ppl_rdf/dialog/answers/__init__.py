"""The answer to each kind of question."""
