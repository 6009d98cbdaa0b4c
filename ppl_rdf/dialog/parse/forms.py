"""The table of forms, from `forms.toml`: each pairs a pattern with what it asks."""

import re
import tomllib
from typing import NamedTuple

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.dialog.parse.lexicon import compiled
from ppl_rdf.graph.vocabulary import resource_text

_OPENING = lazy_pattern(r"\{\w+\}(?= |\{|\()|(?:what|who|how)\b(?!\?)")


class Form(NamedTuple):
    """A way to ask something. `asks` is the name of a `Kind` or a `Trait`, in lower case."""

    asks: str
    pattern: str
    example: str

    def fit(self, text: str) -> re.Match[str] | None:
        """The match with a whole sentence."""
        # A form is slow to compile, so how it opens is tried first.
        opening = _OPENING.match(self.pattern)
        if opening and not compiled(opening[0]).match(text):
            return None
        return compiled(self.pattern).fullmatch(text)

    def find(self, text: str) -> re.Match[str] | None:
        """The first match with some words of a sentence."""
        return compiled(rf"\b(?:{self.pattern})\b").search(text)


_TABLE = tomllib.loads(resource_text("dialog.parse", "forms.toml"))
FORMS = {section: [Form(*row) for row in rows] for section, rows in _TABLE.items()}
