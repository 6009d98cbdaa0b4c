"""Process models as one knowledge graph."""
