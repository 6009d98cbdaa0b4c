"""One procedure in each language that can say it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ppl_rdf.languages.excerpts import Excerpts
from ppl_rdf.languages.registry import WRITABLE
from ppl_rdf.loading.output import single_text
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import Diagnostic, InputError, UnknownNameError
from ppl_rdf.model.sources import Procedure
from ppl_rdf.web import DOWNLOADS


class Download(NamedTuple):
    """With no `text` the language cannot say the procedure, and `remarks` tell why."""

    language: str
    extension: str
    text: str
    remarks: Sequence[str]  # what could not be carried over


class Downloads:
    def __init__(self, languages: Iterable[str]) -> None:
        chosen = [name.lower() for name in languages]
        if unknown := [name for name in chosen if name not in DOWNLOADS]:
            raise UnknownNameError("language to download", unknown[0], DOWNLOADS)
        self._languages = [WRITABLE[name] for name in DOWNLOADS if name in chosen]
        self._excerpts = lru_cache(maxsize=1)(Excerpts)

    def of(self, library: Catalog, procedure: Procedure) -> Iterator[Download]:
        catalog = self._excerpts(library).of(procedure)
        remarks: Sequence[Diagnostic]
        for language in self._languages:
            try:
                output = language.load().write(catalog)
                text, remarks = single_text(output, language), output.diagnostics
            except InputError as fault:
                text, remarks = "", fault.diagnostics
            said = list(dict.fromkeys(remark.with_flags().message for remark in remarks))
            yield Download(language.title, language.extensions[0], text, said)
