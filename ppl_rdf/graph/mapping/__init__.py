"""Tying the names in models to the classes of a user's ontology."""
