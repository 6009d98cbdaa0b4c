"""The languages that we read and write, and how to tell which one a file is in."""

from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from ppl_rdf.model.diagnostics import InputError, UnknownNameError


class Language(NamedTuple):
    """`name` is what `--from` and `--to` take; `roots` are the root elements of its XML files."""

    name: str
    module: str
    extensions: tuple[str, ...]
    roots: tuple[str, ...] = ()
    reads: bool = True
    writes: bool = True

    @property
    def is_rdf(self) -> bool:
        return self.module == "languages.rdf"

    @property
    def is_graph(self) -> bool:
        """Whether one of its files can hold many sources, linked already."""
        return self.is_rdf or self.name in ("kif", "owl-s")

    @property
    def streams(self) -> bool:
        """Whether its text can be written source by source."""
        return self.name in ("turtle", "trig", "nt", "nquads")

    def load(self) -> ModuleType:
        return import_module(f"ppl_rdf.{self.module}")


LANGUAGES = (
    Language("turtle", "languages.rdf", (".ttl",)),
    Language("nt", "languages.rdf", (".nt",)),
    Language("rdfxml", "languages.rdf", (".rdf", ".owl"), roots=("RDF",)),
    Language("jsonld", "languages.rdf", (".jsonld",)),
    Language("trig", "languages.rdf", (".trig",)),
    Language("nquads", "languages.rdf", (".nq",)),
    Language("kif", "languages.kif", (".kif",)),
    Language("spark", "languages.spark", (".spark",)),
    Language("bpmn", "languages.bpmn", (".bpmn", ".bpmn2", ".bpmn20.xml"), roots=("definitions",)),
    Language("hddl", "languages.hddl", (".hddl",), writes=False),
    Language("pddl", "languages.hddl", (".pddl",), writes=False),
    Language("owl-s", "languages.owls", (".owls",)),
    Language("pnml", "languages.pnml", (".pnml",), roots=("pnml",)),
    Language("psl", "languages.psl", (".clif",), reads=False),
    Language("csp", "planning.export.csp", (".csp",), reads=False),
    Language("promela", "planning.export.promela", (".pml",), reads=False),
)
READABLE = {language.name: language for language in LANGUAGES if language.reads}
WRITABLE = {language.name: language for language in LANGUAGES if language.writes}

_ROOT_NAMESPACES = {"definitions": "BPMN/", "RDF": "22-rdf-syntax-ns"}  # WSDL and DMN share one


def by_name(name: str, among: dict[str, Language]) -> Language:
    """The language with this name, or with this extension."""
    if language := among.get(name.lower()) or by_extension(f".{name}", among):
        return language
    if other := READABLE.get(name.lower()) or WRITABLE.get(name.lower()):
        only = "read, but not written" if other.reads else "written, but not read"
        raise InputError.at(f"{other.name} is {only}; give one of: {', '.join(among)}")
    raise UnknownNameError("format", name, among)


def by_extension(file: str, among: dict[str, Language]) -> Language | None:
    return next((each for each in among.values() if file.lower().endswith(each.extensions)), None)


def by_root(data: bytes) -> Language | None:
    """The language of an XML file, by its root element. Raises ExpatError if it has none."""
    from xml.parsers import expat

    tags: list[str] = []
    parser = expat.ParserCreate(namespace_separator="\n")
    parser.StartElementHandler = lambda tag, _: tags.append(tag)
    for offset in range(0, len(data) + 1, 256):
        try:
            parser.Parse(data[offset : offset + 256], offset + 256 > len(data))
        except expat.ExpatError:
            if not tags:
                raise
        if tags:
            break
    namespace, _, root = tags[0].rpartition("\n")
    fits = not namespace or _ROOT_NAMESPACES.get(root, "") in namespace
    return next((language for language in LANGUAGES if fits and root in language.roots), None)
