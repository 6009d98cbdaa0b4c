"""Conditions as people write them for process engines, each read by its own language's rules.

| Module | For |
|---|---|
| `dialects` | Telling a condition's language, and reading it in that |
| `feel`, `juel`, `python`, `java`, `xpath` | One language each |
| `plain` | The notation with no language: what users type, and what we write |
| `syntax`, `truths` | What the parsers share: tokens and limits, and terms as conditions |

Nothing is evaluated. What a language means is kept in the tree and in each atom's coercion.
"""

from ppl_rdf.languages.expressions.dialects import (
    Dialect,
    dialect_of,
    expression_text,
    is_bare_words,
    named_dialect,
    parse_expression,
)

__all__ = [
    "Dialect",
    "dialect_of",
    "expression_text",
    "is_bare_words",
    "named_dialect",
    "parse_expression",
]
