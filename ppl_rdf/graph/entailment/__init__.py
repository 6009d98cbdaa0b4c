"""What follows from our ontology and the user's, worked out only for the terms that are asked for.

`rules` turns axioms into rules, `closure` applies them, and `export` writes out all that follows.
"""
