"""Procedures in words: outlines, questions, explanations and search."""
