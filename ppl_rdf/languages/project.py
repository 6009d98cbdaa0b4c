"""`ppl.toml`: a folder's sources and settings, so that commands need no flags."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ppl_rdf.languages.files import STANDARD_INPUT, File, inferences, read_text
from ppl_rdf.model.diagnostics import NOWHERE, InputError, Position, UnknownNameError

PROJECT_FILE = "ppl.toml"


class SeveritySetting(NamedTuple):
    """How grave the findings with a code are, in the files that fit `paths`, else in all."""

    paths: str
    code: str
    level: str
    position: Position = NOWHERE


class Project(NamedTuple):
    """A project's sources and settings.

    What to read, and with what. Paths are as the current folder sees them.
    """

    sources: Sequence[str] = ()
    root: str | None = None
    base: str | None = None
    ontology: Sequence[str] = ()
    map: Sequence[str] = ()
    shapes: Sequence[str] = ()
    rules: Sequence[str] = ()
    external: Sequence[str] = ()  # patterns for the callees that hold nothing that a rule is about
    fixed: Sequence[str] = ()  # the variables that keep their values throughout a run
    lang: str | None = None  # the language in which things with several labels are shown
    baseline: str | None = None  # the file of known findings
    severity: Sequence[SeveritySetting] = ()
    file: str = ""

    @property
    def label_language(self) -> str:
        """`lang` as literals are tagged, or "". Raises `OptionError` if it is no language tag."""
        if not self.lang:
            return ""
        from ppl_rdf.graph.wordings import language_tag

        return language_tag(self.lang)

    @property
    def inputs(self) -> list[str]:
        """Every file and folder that loading reads."""
        return [*self.sources, *self.ontology, *self.map, *filter(None, [self.file])]

    @property
    def knowledge(self) -> list[File]:
        """The files that ontologies and maps may be read from, each with its role for a path."""
        if not (self.ontology or self.map):
            return []
        from ppl_rdf.languages.knowledge_files import map_inputs, ontology_inputs

        roles = {"ontology": ontology_inputs(self.ontology), "map": map_inputs(self.map)}
        return [File(name, role) for role, names in roles.items() for name in names]

    @property
    def companions(self) -> list[str]:
        """The files that go with the sources, and that no output may replace."""
        knowledge = (each.name for each in self.knowledge)
        return [*knowledge, *self.shapes, *self.rules, *filter(None, [self.baseline, self.file])]


def resolve_project(given: Project) -> Project:
    """What is given, completed by the nearest `ppl.toml` in or above the sources' folder."""
    if given.file:  # it is settled, and its sources may lie under another `ppl.toml`
        return given
    aside = inferences(given.sources)
    named = [os.path.abspath(n) for n in given.sources if n != STANDARD_INPUT and n not in aside]
    folder = os.path.commonpath(named or [os.getcwd()])
    while not os.path.isfile(os.path.join(folder, PROJECT_FILE)):
        if folder == (folder := os.path.dirname(folder)):
            if not given.sources:
                raise InputError.at("name the files or folders to read, or list them in a ppl.toml")
            return given
    project = _read(os.path.relpath(os.path.join(folder, PROJECT_FILE)))
    if named == [folder] and len(given.sources) == 1 + len(aside):
        given = given._replace(sources=[*project.sources, *aside])  # the folder stands for these
    given = given._replace(fixed=[*project.fixed, *given.fixed])
    return project._replace(**{key: held for key, held in given._asdict().items() if held})


def read_settings(file: str, known: Sequence[str]) -> Iterator[tuple[str, object, Position]]:
    """Each setting of a TOML file: its key as `known` spells it, its value, and its line."""
    import tomllib

    text = read_text(file)
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as fault:
        place = re.search(r" \(at line (\d+), column (\d+)\)", str(fault))
        position = Position(int(place[1]), int(place[2])) if place else Position()
        raise InputError.at(str(fault).partition(" (at ")[0], position, file) from None
    except (RecursionError, ValueError):
        raise InputError.at("a number here is too long, or a list too deep", file=file) from None
    for key, held in table.items():
        line = next(
            (n for n, s in enumerate(text.split("\n"), 1) if s.lstrip("[ ").startswith(key)), 0
        )
        if (name := key.lower().replace("_", "-")) not in known:
            raise InputError.at(str(UnknownNameError("setting", key, known)), Position(line), file)
        yield name, held, Position(line)


def _severities(file: str, held: object, position: Position) -> Iterator[SeveritySetting]:
    """The settings of `[severity]`, and of each table `[severity."PATHS"]` in it."""
    lines = read_text(file).split("\n")

    def place(key: str, start: Position) -> Position:
        written = re.compile(rf"(?<![\w-]){re.escape(key)}[\"']?\s*[=\]]")
        found = (n for n, line in enumerate(lines, 1) if n >= start.line and written.search(line))
        return Position(next(found, start.line))

    if not isinstance(held, dict):
        raise InputError.at("severity must be a table: [severity]", position, file)
    for key, entry in held.items():
        at = place(key, position)
        paths, table = (key, entry) if isinstance(entry, dict) else ("", {key: entry})
        for code, level in table.items():
            if isinstance(level, dict):
                message = f'put a path in quotes: [severity."{key}.{code}"]'
                raise InputError.at(message, at, file)
            yield SeveritySetting(paths, code, str(level), place(code, at))


def _read(file: str) -> Project:
    settings: dict[str, list[str]] = {}
    severities: list[SeveritySetting] = []
    for key, held, position in read_settings(file, Project._fields[:-1]):
        if key == "severity":
            severities += _severities(file, held, position)
            continue
        several = key not in ("root", "base", "baseline", "lang")
        values = held if several and isinstance(held, list) else [held]
        if not all(isinstance(each, str) for each in values):
            wanted = "a string in quotes, or a list of them" if several else "a string in quotes"
            raise InputError.at(f"{key} must be {wanted}", position, file)
        settings[key] = [str(each) for each in values]

    def paths(key: str, *default: str) -> list[str]:
        names = (name.replace("\\", "/") for name in settings.get(key, default))
        return [os.path.normpath(os.path.join(os.path.dirname(file), name)) for name in names]

    return Project(
        paths("sources", "."),
        paths("root", ".")[0],
        next(iter(settings.get("base", ())), None),
        paths("ontology"),
        paths("map"),
        paths("shapes"),
        paths("rules"),
        external=settings.get("external", ()),
        fixed=settings.get("fixed", ()),
        lang=next(iter(settings.get("lang", ())), None),
        baseline=next(iter(paths("baseline")), None),
        severity=tuple(severities),
        file=file,
    )
