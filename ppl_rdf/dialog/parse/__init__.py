"""From a sentence to a typed question."""
