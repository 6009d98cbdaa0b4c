"""The graph as an OWL world, and what HermiT finds in it."""
