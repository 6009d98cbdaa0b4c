"""How grave each finding is: by default, and as `ppl.toml` sets it for all files or for some."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence

from ppl_rdf._util.frozen import replace
from ppl_rdf.gate.codes import CODES
from ppl_rdf.gate.findings import GateFinding, path_from
from ppl_rdf.languages.project import Project
from ppl_rdf.model.diagnostics import InputError, Severity, UnknownNameError

_LEVELS: dict[str, Severity | None] = {each.value: each for each in Severity} | {"off": None}
_DEFAULTS = {name: code.severity for name, code in CODES.items()}
_STYLE = [name for name, severity in _DEFAULTS.items() if severity is None]
_Levels = dict[str, Severity | None]


class Severities:
    """A project's severities. A later table wins, and in one table a code wins over a group."""

    def __init__(self, project: Project) -> None:
        """Raises `InputError` for a code or a severity that does not exist."""
        self._folder = os.path.dirname(project.file)
        self._tables: dict[str, _Levels] = {}
        known = [*CODES, "all", "style"]
        for paths, code, level, position in project.severity:
            if code not in known:
                unknown = UnknownNameError("finding", code, known)
                raise InputError.at(str(unknown), position, project.file)
            if level not in _LEVELS:
                message = f"{code} must be one of: {', '.join(_LEVELS)}"
                raise InputError.at(message, position, project.file)
            self._tables.setdefault(paths, {})[code] = _LEVELS[level]
        self._general = _under(self._tables.pop("", {}), _DEFAULTS)
        self._by_file: dict[str, _Levels] = {}

    @property
    def enabled(self) -> Collection[str]:
        """The codes that are on for any file."""
        variants = (self._general, *(_under(each, self._general) for each in self._tables.values()))
        return frozenset(code for levels in variants for code, level in levels.items() if level)

    def graded(self, findings: Iterable[GateFinding]) -> Iterator[GateFinding]:
        """The findings that are not off, each with its severity."""
        for finding in findings:
            if severity := self._in(finding.file)[finding.code]:
                yield replace(finding, severity=severity)

    def _in(self, file: str) -> _Levels:
        if file not in self._by_file:
            levels = self._general
            for pattern, table in self._tables.items():
                if _fits(path_from(self._folder, file).split("/"), pattern):
                    levels = _under(table, levels)
            self._by_file[file] = levels
        return self._by_file[file]


def _under(table: _Levels, before: _Levels) -> _Levels:
    """The severities once a table is applied. `all` switches nothing on, and raises no note."""
    levels = dict(before)
    if "all" in table:
        spared = (None, Severity.NOTE) if table["all"] else ()
        levels |= {code: table["all"] for code, level in before.items() if level not in spared}
    if "style" in table:
        levels |= dict.fromkeys(_STYLE, table["style"])
    return levels | {code: level for code, level in table.items() if code in CODES}


def _fits(names: Sequence[str], pattern: str) -> bool:
    """Whether a pattern fits a path, or a folder on it. `**` stands for any number of folders."""
    from fnmatch import fnmatchcase

    reached = {0}
    for part in pattern.replace("\\", "/").split("/"):
        if part == "**" and reached:
            reached = set(range(min(reached), len(names) + 1))
        elif part not in ("", "."):
            reached = {n + 1 for n in reached if n < len(names) and fnmatchcase(names[n], part)}
    return bool(reached)
