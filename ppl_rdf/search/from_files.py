"""A search of files that have yet to be read, with the reading under its deadline too."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ppl_rdf._util.gc import relaxed_gc
from ppl_rdf.languages.files import find_files
from ppl_rdf.languages.project import Project
from ppl_rdf.loading.parse import Parsed, ReadOptions, parse_file
from ppl_rdf.search.deadlines import Deadline
from ppl_rdf.search.results import SearchResult

_ALWAYS_READ = 10
_READING_SHARE = 0.5  # linking and indexing what was read take about as long


class Read(NamedTuple):
    parsed: Sequence[Parsed]
    partial: str  # why some files were not read, if so

    def marking(self, found: SearchResult) -> SearchResult:
        """What was found in these files, marked as partial if they are not all."""
        return replace(found, partial=self.partial) if self.partial else found


@relaxed_gc()
def read_until(project: Project, reading: ReadOptions, deadline: Deadline) -> Read:
    """As many of a project's files as leave time to search them."""
    files = find_files(project.sources, project.root)
    timely, parsed, useful = deadline.share(_READING_SHARE), list[Parsed](), 0
    for file in files:
        if useful >= _ALWAYS_READ and not timely.left:
            return Read(
                parsed, deadline.missed(f"with {len(parsed):,} of {len(files):,} files read")
            )
        parsed.append(parse_file(file, reading))
        useful += bool(parsed[-1].sources)
    return Read(parsed, "")
