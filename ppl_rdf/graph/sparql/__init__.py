"""SPARQL over the graph: the dataset, the named queries and their results."""
