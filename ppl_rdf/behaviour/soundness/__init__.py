"""Checking procedures for deadlocks, loops with no way out, and their kin.

`faults` and `coordination` find them in a search, and `check` puts them in a `report`.
"""
