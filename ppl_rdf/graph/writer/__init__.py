"""The model as RDF, written as Turtle text.

| Module | For |
|---|---|
| `export` | A whole library, as a `TurtleGraph` |
| `stated`, `declarations`, `formulas` | What a source says: procedures, names and conditions |
| `derived`, `blocks`, `pairs` | What follows: order and behaviour, block trees, task pairs |
| `turtle` | Literals, paragraphs and sections |
"""
