"""Immutable values that every other package shares: charts, conditions, sources, positions."""
