"""The languages that we read and write, and how to tell which one a file is in."""

from enum import Enum, auto
from importlib import import_module
from typing import NamedTuple

from ppl_rdf.languages.contract import Implementation
from ppl_rdf.model.diagnostics import InputError, UnknownNameError

_RDF = "languages.rdf"


class Relink(Enum):
    """When a source that was read from a graph is linked again."""

    NEVER = auto()
    AMONG_FILES = auto()  # a call that the export left open may be to a process in another file
    ALWAYS = auto()  # it binds by name, and only a declaration elsewhere gives the order


class Language(NamedTuple):
    """A language or file format, and all that is known of it before its module is imported."""

    name: str  # what `--from` and `--to` take, and what `Source.language` holds
    title: str  # as people write it
    module: str
    extensions: tuple[str, ...]
    roots: tuple[str, ...] = ()  # the root elements of its XML files
    aliases: tuple[str, ...] = ()  # other spellings that a search takes
    reads: bool = True
    writes: bool = True
    embeds_graph: bool = False  # it is not plain RDF, but can carry the whole graph
    streams: bool = False  # its text can be written source by source
    shards: bool = False  # its text can be cut at any line
    relink: Relink = Relink.NEVER
    verbosity: int = 10  # its bytes for the work that one byte of SPARK-L is

    @property
    def is_rdf(self) -> bool:
        """Whether it is a syntax of RDF."""
        return self.module == _RDF

    @property
    def is_graph(self) -> bool:
        """Whether one of its files can hold many sources, linked already."""
        return self.is_rdf or self.embeds_graph

    def load(self) -> Implementation:
        """Its reader, linker and writer, imported on first use."""
        found: Implementation = import_module(f"ppl_rdf.{self.module}").IMPLEMENTATION
        return found


TURTLE = Language("turtle", "Turtle", _RDF, (".ttl",), aliases=("ttl",), streams=True)
N_TRIPLES = Language("nt", "N-Triples", _RDF, (".nt",), streams=True, shards=True)
RDF_XML = Language("rdfxml", "RDF/XML", _RDF, (".rdf", ".owl"), roots=("RDF",))
JSON_LD = Language("jsonld", "JSON-LD", _RDF, (".jsonld",))
TRIG = Language("trig", "TriG", _RDF, (".trig",), streams=True)
N_QUADS = Language("nquads", "N-Quads", _RDF, (".nq",), streams=True, shards=True)
KIF = Language("kif", "KIF", "languages.kif", (".kif",), embeds_graph=True)
SPARK = Language(
    "spark", "SPARK-L", "languages.spark", (".spark",), aliases=("spark-l",), verbosity=1
)
BPMN = Language(
    "bpmn",
    "BPMN",
    "languages.bpmn",
    (".bpmn", ".bpmn2", ".bpmn20.xml"),
    roots=("definitions",),
    relink=Relink.AMONG_FILES,
)
DMN = Language(
    "dmn", "DMN", "languages.dmn", (".dmn", ".dmn11.xml"), roots=("definitions",), writes=False
)
HDDL = Language("hddl", "HDDL", "languages.hddl", (".hddl",), writes=False, verbosity=1)
PDDL = Language("pddl", "PDDL", "languages.hddl", (".pddl",), writes=False, verbosity=1)
OWL_S = Language(
    "owl-s",
    "OWL-S",
    "languages.owls",
    (".owls",),
    aliases=("owls",),
    embeds_graph=True,
    relink=Relink.ALWAYS,
)
PNML = Language("pnml", "PNML", "languages.pnml", (".pnml",), roots=("pnml",), verbosity=40)
PSL = Language("psl", "PSL", "languages.psl", (".clif",), reads=False)
CSP = Language("csp", "CSP#", "planning.export.csp", (".csp",), reads=False)
PROMELA = Language("promela", "Promela", "planning.export.promela", (".pml",), reads=False)

LANGUAGES = (
    *(TURTLE, N_TRIPLES, RDF_XML, JSON_LD, TRIG, N_QUADS),
    *(KIF, SPARK, BPMN, DMN, HDDL, PDDL, OWL_S, PNML, PSL, CSP, PROMELA),
)
PROCEDURE_FORMATS = (BPMN, SPARK, OWL_S, KIF, PNML, PSL)  # in which one can be handed out alone
READABLE = {language.name: language for language in LANGUAGES if language.reads}
WRITABLE = {language.name: language for language in LANGUAGES if language.writes}

# Part of the namespace, where others have the same root element: WSDL has `definitions` too.
_ROOT_NAMESPACES = {BPMN.name: "BPMN/", DMN.name: "/DMN/", RDF_XML.name: "22-rdf-syntax-ns"}


def by_name(name: str, among: dict[str, Language]) -> Language:
    """The language with this name, or with this extension."""
    if language := among.get(name.lower()) or by_extension(f".{name}", among):
        return language
    if other := READABLE.get(name.lower()) or WRITABLE.get(name.lower()):
        only = "read, but not written" if other.reads else "written, but not read"
        raise InputError.at(f"{other.name} is {only}; give one of: {', '.join(among)}")
    raise UnknownNameError("format", name, among)


def by_extension(file: str, among: dict[str, Language]) -> Language | None:
    """The language that a file's name implies, if any."""
    name = file.lower()
    for language in among.values():
        if name.endswith(language.extensions):
            return language
    return None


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
    rooted = (language for language in LANGUAGES if root in language.roots)
    fitting = (e for e in rooted if not namespace or _ROOT_NAMESPACES.get(e.name, "") in namespace)
    return next(fitting, None)
