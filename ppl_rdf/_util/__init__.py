"""Plumbing that knows nothing of processes: graph algorithms, bit sets, frozen records."""
