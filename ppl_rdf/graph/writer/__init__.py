"""The model as RDF, written as Turtle text."""
