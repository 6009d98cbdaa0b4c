"""Pages, the static site and the server. All three need the extra `web`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from ppl_rdf.languages.registry import PROCEDURE_FORMATS
from ppl_rdf.model.diagnostics import Diagnostic, MissingExtraError

DOWNLOADS = tuple(language.name for language in PROCEDURE_FORMATS)


class Presentation(NamedTuple):
    """What the publisher says of a site."""

    title: str = "Process library"
    license: str = ""  # an IRI
    sources: bool = False  # whether the source files themselves are offered
    downloads: tuple[str, ...] = DOWNLOADS  # the languages in which each procedure is offered


class Publication(NamedTuple):
    """What publishing did: how many pages the site has, and how many files changed."""

    pages: int
    written: int  # files that are new or changed
    removed: int
    warnings: Sequence[Diagnostic]


@contextmanager
def needs_extra(feature: str) -> Iterator[None]:
    """Turns a failed import of what the extra brings into the line that installs it."""
    try:
        yield
    except ModuleNotFoundError as fault:
        if fault.name not in ("jinja2", "markupsafe", "uvicorn"):
            raise
        raise MissingExtraError(feature, "web") from None
