"""DMN 1.1 to 1.5: decisions, what they require, their tables and literal expressions."""

from collections.abc import Iterable

from ppl_rdf.languages.contract import Implementation
from ppl_rdf.languages.dmn.reader import read
from ppl_rdf.model.sources import Source

__all__ = ["IMPLEMENTATION", "read"]


def exports(source: Source) -> Iterable[str]:
    """A key for each id by which a task can name a decision of this file."""
    return (f"decision {decision.id}" for decision in source.decisions)


IMPLEMENTATION = Implementation(read, exports=exports)
