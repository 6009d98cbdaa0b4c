"""Running a search: read, select, relax, rank and show, each as long as the deadline allows."""

import threading
import time
from collections.abc import Sequence, Set
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, Unpack

from ppl_rdf.languages.excerpts import Excerpts
from ppl_rdf.languages.files import find_files
from ppl_rdf.languages.project import Project
from ppl_rdf.languages.registry import WRITABLE
from ppl_rdf.loading.parse import Parsed, ReadOptions, parse_file
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.search.deadlines import Deadline
from ppl_rdf.search.index import SearchIndex, SearchTerm
from ppl_rdf.search.query import Detail, Profile, Search, SearchOptions, search_for
from ppl_rdf.search.ranker import Rank, Ranker, detailed
from ppl_rdf.search.relaxation import in_quotes, meeting_all, narrowings, relaxations
from ppl_rdf.search.results import Hit, SearchResult

MAX_TERMS = 32
MAX_CHARACTERS = 2000
_ALWAYS_NAMED = 10  # however short the time is, so that a partial result has something in it
_ALWAYS_READ = 10
_READING_SHARE = 0.5  # linking and indexing what was read take about as long


class _Selection(NamedTuple):
    asked: Sequence[SearchTerm]
    reached: Sequence[SearchTerm]
    found: Set[int]
    tiers: Sequence[Set[int]]  # those found as asked, then those that each relaxation added
    changes: Sequence[str]
    stopped: str  # how far it had come, if the time ran out


class Finder:
    """A search engine for one catalog, which its first searches index."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._excerpts = Excerpts(catalog)
        self._turn = threading.Lock()

    @cached_property
    def _index(self) -> SearchIndex:
        return SearchIndex(self._catalog)

    def prepare(self) -> None:
        """Does now what would otherwise count against the deadlines of the first searches."""
        self.find("unheardof words", min_hits=1, detail=Detail.STEPS)
        self.find(max_hits=1, detail=Detail.STEPS)
        with self._turn:
            self._index.warm_cache()

    def find(self, topic: str = "", **options: Unpack[SearchOptions]) -> SearchResult:
        """The procedures about a topic that meet the options."""
        started = time.monotonic()
        return self.run(search_for(topic, options), started)

    def run(self, search: Search, started: float) -> SearchResult:
        """The result of a search that was asked for at `started`, by `time.monotonic`."""
        _check(search)
        deadline = Deadline(started, search.profile.max_delay)
        if not self._turn.acquire(timeout=min(deadline.left, threading.TIMEOUT_MAX)):
            return SearchResult(partial=deadline.missed("while another search was running"))
        try:
            self._fill(deadline.share(0.7))
            return self._present(self._select(search, deadline), search.profile, deadline)
        finally:
            self._turn.release()

    def _fill(self, deadline: Deadline) -> None:
        index = self._index
        del self._index  # or an interrupt would leave a half-made index for the next search
        index.fill(deadline)
        self._index = index

    def _select(self, search: Search, deadline: Deadline) -> _Selection:
        index, least = self._index, search.profile.min_hits
        criteria = index.separate(search.criteria)
        if sum(len(each.value.split()) or 1 for each in criteria) > MAX_TERMS:
            raise InputError.at(f"a search may have at most {MAX_TERMS} words")
        reached = asked = [index.term(criterion) for criterion in criteria]
        changes = [term.remark for term in asked if term.remark]
        changes += [f"Read “{t.criterion.value}” as {in_quotes(t.also)}." for t in asked if t.also]
        found = meeting_all(asked) if asked else set(range(len(index.documents)))
        tiers, stopped = [found], ""
        if not index.is_whole:
            indexed, size = len(index.documents), len(self._catalog.procedures)
            stopped = f"with {indexed:,} of {size:,} procedures searched"
        elif len(found) < least:
            changes.append(f"Found {len(found):,} as asked, and the minimum is {least:,}.")
            for relaxation in relaxations(index, asked):
                tiers.append(relaxation.procedures - found)
                found = found | tiers[-1]
                changes, reached = [*changes, *relaxation.changes], list(relaxation.terms)
                if len(found) >= least:
                    break
                if not deadline.left:
                    stopped = "while the search was being widened"
                    break
            else:
                changes.append("The search cannot be widened further.")
        return _Selection(asked, reached, found, tiers, changes, stopped)

    def _present(self, selection: _Selection, profile: Profile, deadline: Deadline) -> SearchResult:
        ranker = Ranker(self._index, selection.asked, selection.reached)
        found, stops, changes = selection.found, [selection.stopped], list(selection.changes)
        best: list[Rank] = []
        for tier in selection.tiers:
            if (room := profile.most - len(best)) > 0:
                ranks, is_sure = ranker.best(tier, room, deadline.share(0.5))
                best += ranks
                if not is_sure:
                    stops.append(f"before all {len(found):,} hits were ranked")
                    break
        hits = self._hits(ranker, best, profile, deadline)
        if len(hits) < len(best):
            stops.append(f"with {len(hits):,} of {len(best):,} hits written out")
        stopped = next(filter(None, stops), "")
        advice = []
        if not stopped and len(hits) < len(found):
            order = "best" if any(term.credits for term in selection.reached) else "first"
            changes.append(f"Kept the {order} {len(hits):,} of {len(found):,}.")
            advice = list(deadline.cut(narrowings(self._index, found), 0))
        partial = stopped and deadline.missed(stopped)
        return SearchResult(
            hits, len(found), changes, advice, partial, len(found) >= profile.min_hits
        )

    def _hits(
        self,
        ranker: Ranker,
        best: Sequence[Rank],
        profile: Profile,
        deadline: Deadline,
    ) -> list[Hit]:
        is_plain = profile.detail is Detail.NAMES and profile.format not in WRITABLE
        # Whoever asked has yet to print or send them, which takes about half as long again.
        timely = deadline.share(0.7).cut(best, _ALWAYS_NAMED if is_plain else 1)
        return [detailed(ranker.hit(rank), profile, self._excerpts) for rank in timely]


def _check(search: Search) -> None:
    criteria, profile = search
    if profile.min_hits > profile.most:
        raise InputError.at(f"min-hits ({profile.min_hits}) is above max-hits ({profile.most})")
    if sum(1 + len(each.key) + len(each.value) for each in criteria) > MAX_CHARACTERS:
        raise InputError.at(f"a search may have at most {MAX_CHARACTERS:,} characters")


class ParsedFiles(NamedTuple):
    """The files that there was time to read."""

    parsed: Sequence[Parsed]
    partial: str  # why some files were not read, if so

    def marking(self, found: SearchResult) -> SearchResult:
        """What was found in these files, marked as partial if they are not all."""
        return replace(found, partial=self.partial) if self.partial else found


def read_until(project: Project, reading: ReadOptions, deadline: Deadline) -> ParsedFiles:
    """As many of a project's files as leave time to search them."""
    files = find_files(project.sources, project.root)
    timely, parsed, useful = deadline.share(_READING_SHARE), list[Parsed](), 0
    for file in files:
        if useful >= _ALWAYS_READ and not timely.left:
            return ParsedFiles(
                parsed, deadline.missed(f"with {len(parsed):,} of {len(files):,} files read")
            )
        parsed.append(parse_file(file, reading))
        useful += bool(parsed[-1].sources)
    return ParsedFiles(parsed, "")
