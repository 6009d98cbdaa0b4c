"""Reading a whole library with every core."""

import gc
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial

from ppl_rdf._util.gc import is_relaxed, paused_gc
from ppl_rdf._util.processes import forked_calls
from ppl_rdf.bulk.forked import ForkedLibrary
from ppl_rdf.bulk.schedule import shares
from ppl_rdf.bulk.workers import worker_faults
from ppl_rdf.graph.shacl.engines import works_in_forks
from ppl_rdf.languages.files import File, find_files, is_pipe
from ppl_rdf.languages.project import Project
from ppl_rdf.loader import library_of
from ppl_rdf.loading.parse import Parsed, ReadOptions, parse_file
from ppl_rdf.model.io import Progress


def read_forked(
    project: Project, reading: ReadOptions, jobs: int, progress: Progress
) -> ForkedLibrary:
    """The library of `read_library`, whose files are parsed in so many forks."""
    reading, files = reading.within(project), find_files(project.sources, project.root)
    sizes = {file: os.path.getsize(file.name) for file in files if os.path.isfile(file.name)}
    # A file that is much of the whole is read here, where its reader may share the work itself.
    most = sum(sizes.values()) / jobs / 2
    here = [file for file in files if is_pipe(file.name) or sizes.get(file, 0) > most]
    others = sorted(set(files).difference(here), key=lambda file: file.path)
    parts = shares(others, lambda file: 500 + sizes.get(file, 0), 8 * jobs)
    parsed: dict[File, Parsed] = {}
    with worker_faults(), _keeping_all():
        calls = [partial(_parsed, part, reading) for part in parts]
        for each in forked_calls(calls, jobs if works_in_forks() else 1):  # a reader may validate
            progress("reading", len(parsed), len(files))
            parsed |= each
        for file in here:
            progress("reading", len(parsed), len(files))
            parsed[file] = parse_file(file, reading._replace(jobs=jobs))
        library = library_of([parsed[file] for file in files], project, reading, progress)
    return ForkedLibrary(library, jobs)


@contextmanager
def _keeping_all() -> Iterator[None]:
    """Keeps the collector, if it is ours, from what is made here: that is held until the end."""
    with paused_gc() if is_relaxed() else nullcontext():
        yield
        if is_relaxed():
            gc.freeze()


def _parsed(files: Sequence[File], reading: ReadOptions) -> dict[File, Parsed]:
    return {file: parse_file(file, reading) for file in files}
