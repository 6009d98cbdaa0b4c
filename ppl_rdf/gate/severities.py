"""How grave each finding is: by default, and as `ppl.toml` sets it for all files or for some."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from ppl_rdf._util.frozen import replace
from ppl_rdf.gate.codes import CODES
from ppl_rdf.gate.findings import GateFinding, path_from
from ppl_rdf.languages.project import Project
from ppl_rdf.model.diagnostics import InputError, Severity, UnknownNameError

_LEVELS: dict[str, Severity | None] = {each.value: each for each in Severity} | {"off": None}
_GROUPS = {
    "all": list(CODES),
    "style": [name for name, code in CODES.items() if code.severity is None],
}


class Severities:
    """A project's severities. A later table wins, and in one table a code wins over a group."""

    def __init__(self, project: Project) -> None:
        """Raises `InputError` for a code or a severity that does not exist."""
        self._folder = os.path.dirname(project.file)
        self._tables: dict[str, dict[str, Severity | None]] = {"": {}}
        for setting in project.severity:
            self._tables.setdefault(setting.paths, {})
        breadth = {name: len(codes) for name, codes in _GROUPS.items()}
        for paths, code, level, at in sorted(project.severity, key=lambda s: -breadth.get(s[1], 1)):
            if code not in CODES and code not in _GROUPS:
                unknown = UnknownNameError("finding", code, [*CODES, *_GROUPS])
                raise InputError.at(str(unknown), at, project.file)
            if level not in _LEVELS:
                raise InputError.at(
                    f"{code} must be one of: {', '.join(_LEVELS)}", at, project.file
                )
            self._tables[paths].update(dict.fromkeys(_GROUPS.get(code, [code]), _LEVELS[level]))
        self._by_file: dict[str, dict[str, Severity | None]] = {}
        self._general = {name: code.severity for name, code in CODES.items()} | self._tables.pop("")

    @property
    def enabled(self) -> Collection[str]:
        """The codes that are on for any file."""
        tables = (self._general, *self._tables.values())
        return frozenset(code for table in tables for code, level in table.items() if level)

    def graded(self, findings: Iterable[GateFinding]) -> Iterator[GateFinding]:
        """The findings that are not off, each with its severity."""
        for finding in findings:
            if severity := self._in(finding.file)[finding.code]:
                yield replace(finding, severity=severity)

    def _in(self, file: str) -> dict[str, Severity | None]:
        if file not in self._by_file:
            levels = self._general
            for pattern, table in self._tables.items():
                if _fits(path_from(self._folder, file).split("/"), pattern):
                    levels = levels | table
            self._by_file[file] = levels
        return self._by_file[file]


def _fits(names: Sequence[str], pattern: str) -> bool:
    """Whether a pattern fits a path, or a folder on it. `**` stands for any number of folders."""
    reached = {0}
    for part in pattern.replace("\\", "/").split("/"):
        if part == "**" and reached:
            reached = set(range(min(reached), len(names) + 1))
        elif part not in ("", "."):
            reached = {n + 1 for n in reached if n < len(names) and fnmatchcase(names[n], part)}
    return bool(reached)
