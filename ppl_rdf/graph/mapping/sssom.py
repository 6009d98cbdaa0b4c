"""Maps, as tables in SSSOM's TSV form and as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from enum import StrEnum

from ppl_rdf._util.frozen import value
from ppl_rdf.graph.ontology import SKOS
from ppl_rdf.graph.sparql.results import inert_cell
from ppl_rdf.graph.taxonomy import spaced
from ppl_rdf.model.diagnostics import InputError, Position
from ppl_rdf.model.names import collapse


class Category(StrEnum):
    """What a row's subject is the name of."""

    TASK = "task"
    AGENT = "agent"
    OBJECT = "object"
    ID = "id"
    PROCEDURE = "procedure"
    ROLE = "role"


NO_TERM = "https://w3id.org/sssom/NoTermFound"

# With those of RDF and OWL, the prefixes that SSSOM lets a table leave undeclared.
_BUILT_IN = {
    "skos": SKOS,
    "sssom": "https://w3id.org/sssom/",
    "semapv": "https://w3id.org/semapv/vocab/",
    "linkml": "https://w3id.org/linkml/",
}
_CURIE = re.compile(r"(?!urn:)([^\W\d][\w.-]*):(?!//)\S+", re.IGNORECASE)

_CATEGORIES = {
    **dict.fromkeys(("task", "action", "label", "activity", "event type"), Category.TASK),
    **dict.fromkeys(("agent", "lane", "pool", "performer"), Category.AGENT),
    "role": Category.ROLE,
    **dict.fromkeys(("object", "object type", "data", "data object"), Category.OBJECT),
    **dict.fromkeys(("id", "step"), Category.ID),
    **dict.fromkeys(("procedure", "process"), Category.PROCEDURE),
}
_SUBJECTS, _OBJECTS = {"subject_id", "subject_label"}, {"object_id", "object_label"}
_PREFIX = re.compile(r"""#\s+['"]*([\w.-]+)['"]*:\s+['"<]*(\w+:[^\s'">,;]+)""")


@value()
class MappingRow:
    """One mapping. Its ids are IRIs, or whatever the table had if that is no known CURIE."""

    subject_id: str = ""
    subject_label: str = ""
    category: Category | None = None
    predicate: str = ""
    object_id: str = ""
    object_label: str = ""
    comment: str = ""
    file: str = ""
    line: int = 0
    object_type: str = ""  # SSSOM's, such as "skos concept"

    @property
    def subject(self) -> str:
        return self.subject_label or self.subject_id

    @property
    def object(self) -> str:
        """Empty in a row that has yet to be filled in."""
        return self.object_id or self.object_label

    def fault(self, message: str) -> InputError:
        return InputError.at(message, Position(self.line), self.file)

    def require_declared(self, identifier: str) -> None:
        """Raises `InputError` if one of its identifiers is still a CURIE."""
        if curie := _CURIE.fullmatch(identifier):
            message = f"the prefix {curie[1]} of {identifier} is not declared"
            raise self.fault(f"{message}; add it to the table's curie_map")


def curie_map(metadata: str, file: str) -> dict[str, str]:
    """The prefixes that a map's metadata, in YAML, declares."""
    import yaml

    try:
        slots = yaml.load(metadata, yaml.BaseLoader)  # which makes only strings, lists and dicts
    except (yaml.YAMLError, RecursionError) as fault:
        mark, cause = getattr(fault, "problem_mark", None), getattr(fault, "problem", fault)
        position = Position(mark.line + 1 if mark else 0)
        raise InputError.at(f"the metadata is not valid YAML: {cause}", position, file) from None
    declared = (slots.get("curie_map") or {}) if isinstance(slots, dict) else slots or {}
    if not isinstance(declared, dict) or not all(isinstance(v, str) for v in declared.values()):
        raise InputError.at("the curie_map must give an IRI for each prefix", file=file)
    return declared


def _embedded(lines: list[str], file: str) -> dict[str, str]:
    """The prefixes above a table. Spreadsheets quote and pad those lines, which spoils YAML."""
    if any(re.match(r"#\s*curie_map:\s*\{", line) for line in lines):
        return curie_map("\n".join(line[1:] if line[:1] == "#" else "" for line in lines), file)
    declared = (_PREFIX.match(line.lstrip('"')) for line in lines)
    return {found[1]: found[2] for found in declared if found}


def read_map(text: str, file: str, prefixes: Mapping[str, str]) -> list[MappingRow]:
    """The rows of a map, but for negated ones. Its own `curie_map` goes before `prefixes`."""
    lines = text.split("\n")
    start = next((n for n, line in enumerate(lines) if _separator(line)), None)
    if start is None:
        message = "no header row names subject_label or subject_id, and object_id; see ppl map"
        raise InputError.at(message, Position(1), file)
    prefixes = {**_BUILT_IN, **prefixes, **_embedded(lines[:start], file)}
    separator = _separator(lines[start])
    header = _columns(lines[start], separator)
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise InputError.at(f"the column {twice[0]} is there twice", Position(start + 1), file)
    reader = csv.reader(
        io.StringIO("\n".join(lines[start + 1 :])), delimiter=separator, strict=True
    )
    rows = []
    try:
        for cells in reader:
            place = MappingRow(file=file, line=start + 1 + reader.line_num)
            if any(map(str.strip, cells[len(header) :])):
                raise place.fault("this row has more cells than the header has columns")
            values = dict(zip(header, map(_uncovered, cells), strict=False))
            negated = values.get("predicate_modifier", "").lower() == "not"
            is_remark = "".join(cells).startswith("#") and not any(map(values.get, _OBJECTS))
            if any(values.values()) and not negated and not is_remark:
                rows.append(_row(values, place, prefixes))
    except csv.Error as fault:
        place = MappingRow(file=file, line=start + 1 + reader.line_num)
        raise place.fault(f"a quotation mark is out of place: {fault}") from None
    return [row for row in rows if row.subject_id != NO_TERM]


def _columns(line: str, separator: str) -> list[str]:
    return [spaced(name.strip(' "')).replace(" ", "_") for name in line.split(separator)]


def _separator(line: str) -> str:
    """What divides this line into the columns of a header, or "" if it is no header."""
    for separator in "\t;,|":
        names = set(_columns(line, separator))
        if names & _SUBJECTS and names & _OBJECTS:
            return separator
    return ""


def _uncovered(cell: str) -> str:
    """A cell's text, without the apostrophe that keeps it from being a formula."""
    text = collapse(cell)
    return text[1:] if text and inert_cell(text[1:]) == text else text


def _row(values: Mapping[str, str], place: MappingRow, prefixes: Mapping[str, str]) -> MappingRow:
    def expanded(column: str) -> str:
        prefix, colon, name = (text := values.get(column, "").strip("<>")).partition(":")
        spelt = prefix if prefix in prefixes else prefix.lower()
        iri = prefixes[spelt] + name if colon and spelt in prefixes else text
        return NO_TERM if iri.lower() == NO_TERM.lower() else iri

    place.require_declared(expanded("predicate_id"))
    row = MappingRow(
        expanded("subject_id"),
        values.get("subject_label", ""),
        _CATEGORIES.get(spaced(values.get("subject_category", ""))),  # any other is legal too
        values.get("predicate_id", ""),
        expanded("object_id"),
        values.get("object_label", ""),
        values.get("comment", ""),
        place.file,
        place.line,
        spaced(values.get("object_type", "")),
    )
    if not row.subject and row.object:
        raise row.fault("this row has no subject_label or subject_id")
    return row


def write_map(rows: Iterable[MappingRow], prefixes: Mapping[str, str], set_id: str) -> str:
    """Rows that name their subjects by label, as text that is safe to open in a spreadsheet."""
    used = {}

    def compact(iri: str) -> str:
        fitting = [(len(ns), name) for name, ns in prefixes.items() if name and iri.startswith(ns)]
        if not fitting:
            return iri
        length, name = max(fitting)
        used[name] = prefixes[name]
        return f"{name}:{iri[length:]}"

    table = io.StringIO()
    writer = csv.writer(table, delimiter="\t", lineterminator="\n")
    subject = ("subject_id", "subject_label", "subject_type", "subject_category")
    target = ("predicate_id", "object_id", "object_label", "mapping_justification", "comment")
    writer.writerow((*subject, *target))
    for row in rows:
        how = "semapv:LexicalMatching" if row.object_id else "semapv:ManualMappingCuration"
        cells = (
            *("", row.subject_label, "rdfs literal"),
            *(row.category or "", row.predicate, compact(row.object_id), row.object_label),
            *(how, row.comment),
        )
        writer.writerow(map(inert_cell, cells))
    header = [
        *(["curie_map:"] if used else []),
        *(f"  {name}: {namespace}" for name, namespace in sorted(used.items())),
        f"mapping_set_id: {set_id}",
        "license: https://w3id.org/sssom/license/unspecified",
    ]
    return "".join(f"#{line}\n" for line in header) + table.getvalue()
