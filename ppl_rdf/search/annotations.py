"""The annotations of a procedure as plain keys and values, and comparing those values."""

import operator
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.iris import source_iri
from ppl_rdf.model.names import fold
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Annotation

_LISTS = ("properties", "features")  # of SPARK-L: [(created "2024-03-01") "draft"]
_STRING = r'"(?:[^"\\]|\\.)*+"'
_LISTED = lazy_pattern(rf'\(\s*([^\s()"]++)((?:{_STRING}|[^()"])*+)\)|({_STRING}|[^\s()\[\]"]+)')
_NUMBER = lazy_pattern(r"[-+]?[0-9]*\.?[0-9]+")
_YEAR_FIRST = lazy_pattern(r"([0-9]{4})(?:[-/.]([0-9]{1,2})(?:[-/.]([0-9]{1,2})([T Z+-].*)?)?)?")
_SPELT_OUT = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Annotator:
    """What is noted on each procedure, on the action that cues it, and on its file."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._stated: defaultdict[str, list[Annotation]] = defaultdict(list)
        for source in catalog.sources:
            for subject, annotation in _statements(source.triples) if source.triples else ():
                self._stated[subject].append(annotation)

    def of(self, procedure: Procedure) -> Iterator[Annotation]:
        """A procedure's annotations, with keys as `plain_key` gives them."""
        catalog, path = self._catalog, procedure.source
        action = procedure.cue and catalog.signatures.get(procedure.cue.event_type)
        notes = [*procedure.annotations, *catalog.by_path[path].annotations]
        notes += action.annotations if action else ()
        if self._stated:
            for iri in (catalog.iri(procedure), source_iri(catalog.base_of(path), path)):
                notes += self._stated.get(iri, ())
        for note in notes:
            yield from _unpacked(note)


def plain_key(key: str) -> str:
    """A key without its namespace or prefix, in lower case."""
    return fold(re.split("[}#/:]", key.rstrip(":"))[-1])


def _statements(triples: str) -> Iterator[tuple[str, Annotation]]:
    import pyoxigraph as ox

    for subject, predicate, value, _ in ox.parse(triples, ox.RdfFormat.TURTLE, lenient=True):
        if isinstance(subject, ox.NamedNode) and isinstance(value, ox.Literal | ox.NamedNode):
            yield subject.value, Annotation(predicate.value, value.value)


@lru_cache(maxsize=1024)
def _unpacked(note: Annotation) -> Iterable[Annotation]:
    if note.key in _LISTS:
        listed = _LISTED.findall(note.text)
        pairs = [(key, text) if key else (note.key, tag) for key, text, tag in listed]
    elif note.key == "extensionElements":
        pairs = list(_extension_values(note.text))
    else:
        pairs = [note]
    return [Annotation(plain_key(key), text.strip().strip('"')) for key, text in pairs]


def _extension_values(text: str) -> Iterator[tuple[str, str]]:
    """What a vendor's BPMN elements hold: a `name` with a `value`, or else text."""
    from ppl_rdf.languages.xml import parse_xml

    with suppress(InputError):  # a graph that was written by hand may have any text here
        for element in parse_xml(text.encode(errors="replace")).root.iter("*"):
            if (name := element.get("name")) and (value := element.get("value")) is not None:
                yield name, value
            elif element.text and element.text.strip():
                yield element.tag, element.text


def check_bound(sign: str, bound: str) -> None:
    """Raises an error if values cannot be put in order against this one."""
    if sign in _ORDERS and not _NUMBER.fullmatch(bound):
        dated = _YEAR_FIRST.fullmatch(bound)
        if not _day(bound) or (dated and dated[4]):
            raise InputError.at(f"{sign} takes a number or a day such as 2024-03-01, not {bound!r}")


def holds(value: str, sign: str, bound: str) -> bool | None:
    """Whether a value passes a test, or None if it is not of a kind to be compared.

    A year or month as the bound stands for all its days. With no `sign`, any value passes.
    """
    if sign in ("", "~"):
        return fold(bound) in fold(value)
    order = _order(value, bound)
    if sign in _ORDERS:
        return None if order is None else bool(_ORDERS[sign](order, 0))
    return (order == 0 or fold(value) == fold(bound)) == (sign == "=")


def _order(value: str, bound: str) -> int | None:
    if _NUMBER.fullmatch(value) and _NUMBER.fullmatch(bound):
        return (float(value) > float(bound)) - (float(value) < float(bound))
    day, limit = _day(value), _day(bound)
    if not day or not limit or (len(day) < len(limit) and day == limit[: len(day)]):
        return None
    return (day[: len(limit)] > limit) - (day[: len(limit)] < limit)


@lru_cache(maxsize=65536)
def _day(text: str) -> tuple[int, ...]:
    """The year, month and day that a text gives. 01/02/2024 could be either of two, so is none."""
    if dated := _YEAR_FIRST.fullmatch(text):
        parts = tuple(int(part) for part in dated.groups()[:3] if part)
        with suppress(ValueError):
            date(*(*parts, 1, 1)[:3])
            return parts
    for spelling in _SPELT_OUT if text[-4:].isdigit() else ():
        with suppress(ValueError):
            return datetime.strptime(re.sub("[ ,-]+", " ", text), spelling).timetuple()[:3]
    return ()
