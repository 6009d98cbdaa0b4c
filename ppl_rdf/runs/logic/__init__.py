"""Values, beliefs, and what follows from them. Nothing here knows of steps or tokens.

| Module | For |
|---|---|
| `values`, `builtins` | Terms as values, and the functions that need no declaration |
| `world` | An agent's beliefs, and the objects of a planning problem |
| `solver` | Evaluating terms and finding the solutions of conditions |
| `updates` | Changes to the beliefs: by a step, and given as text |
"""
