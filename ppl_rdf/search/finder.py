"""Running a search: select, widen, rank and show, each for as long as the deadline allows."""

import threading
import time
from collections.abc import Sequence, Set
from functools import cached_property
from typing import NamedTuple, Unpack

from ppl_rdf.languages.registry import WRITABLE
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.excerpts import Excerpts
from ppl_rdf.search.deadlines import Deadline, uninterrupted
from ppl_rdf.search.index import SearchIndex, Term
from ppl_rdf.search.narrowing import narrowings
from ppl_rdf.search.profiles import Detail, Profile
from ppl_rdf.search.query import Options, Search, search_for
from ppl_rdf.search.ranker import Rank, Ranker, detailed
from ppl_rdf.search.relaxation import in_quotes, meeting_all, widenings
from ppl_rdf.search.results import Hit, SearchResult

MAX_TERMS = 32
MAX_CHARACTERS = 2000
_ALWAYS_NAMED = 10  # however short the time is, so that a partial result has something in it


class _Selection(NamedTuple):
    asked: Sequence[Term]
    reached: Sequence[Term]
    found: Set[int]
    tiers: Sequence[Set[int]]  # those found as asked, then those that each widening added
    changes: Sequence[str]
    stopped: str  # how far it had come, if the time ran out


class Finder:
    """Searches one catalog. The first search indexes it, or under a deadline the first few do."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._excerpts = Excerpts(catalog)
        self._turn = threading.Lock()

    @cached_property
    def _shelves(self) -> SearchIndex:
        return SearchIndex(self._catalog)

    def prepare(self) -> None:
        """Does now what would otherwise count against the deadlines of the first searches."""
        self.find("unheardof words", min_hits=1, detail=Detail.STEPS)
        self.find(max_hits=1, detail=Detail.STEPS)
        with self._turn:
            self._shelves.anticipate()

    @uninterrupted()
    def find(self, topic: str = "", **options: Unpack[Options]) -> SearchResult:
        started = time.monotonic()
        return self.run(search_for(topic, options), started)

    @uninterrupted()
    def run(self, search: Search, started: float) -> SearchResult:
        """`started` is when the search was asked for, by `time.monotonic`."""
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
        shelves = self._shelves
        del self._shelves  # or an interrupt would leave a half-made index for the next search
        shelves.fill(deadline)
        self._shelves = shelves

    def _select(self, search: Search, deadline: Deadline) -> _Selection:
        shelves, least = self._shelves, search.profile.min_hits
        criteria = shelves.separate(search.criteria)
        if sum(len(each.value.split()) or 1 for each in criteria) > MAX_TERMS:
            raise InputError.at(f"a search may have at most {MAX_TERMS} words")
        reached = asked = [shelves.term(criterion) for criterion in criteria]
        changes = [term.remark for term in asked if term.remark]
        changes += [f"Read “{t.criterion.value}” as {in_quotes(t.also)}." for t in asked if t.also]
        found = meeting_all(asked) if asked else set(range(len(shelves.cards)))
        tiers, stopped = [found], ""
        if not shelves.is_whole:
            indexed, size = len(shelves.cards), len(self._catalog.procedures)
            stopped = f"with {indexed:,} of {size:,} procedures searched"
        elif len(found) < least:
            changes.append(f"Found {len(found):,} as asked, and the minimum is {least:,}.")
            for widening in widenings(shelves, asked):
                tiers.append(widening.procedures - found)
                found = found | tiers[-1]
                changes, reached = [*changes, *widening.changes], list(widening.terms)
                if len(found) >= least:
                    break
                if not deadline.left:
                    stopped = "while the search was being widened"
                    break
            else:
                changes.append("The search cannot be widened further.")
        return _Selection(asked, reached, found, tiers, changes, stopped)

    def _present(self, selection: _Selection, profile: Profile, deadline: Deadline) -> SearchResult:
        judge = Ranker(self._shelves, selection.asked, selection.reached)
        found, stops, changes = selection.found, [selection.stopped], list(selection.changes)
        best: list[Rank] = []
        for tier in selection.tiers:
            if (room := profile.most - len(best)) > 0:
                ranks, is_sure = judge.best(tier, room, deadline.share(0.5))
                best += ranks
                if not is_sure:
                    stops.append(f"before all {len(found):,} hits were ranked")
                    break
        hits = self._hits(judge, best, profile, deadline)
        if len(hits) < len(best):
            stops.append(f"with {len(hits):,} of {len(best):,} hits written out")
        stopped = next(filter(None, stops), "")
        advice = []
        if not stopped and len(hits) < len(found):
            order = "best" if any(term.credits for term in selection.reached) else "first"
            changes.append(f"Kept the {order} {len(hits):,} of {len(found):,}.")
            advice = list(deadline.cut(narrowings(self._shelves, found), 0))
        partial = stopped and deadline.missed(stopped)
        return SearchResult(
            hits, len(found), changes, advice, partial, len(found) >= profile.min_hits
        )

    def _hits(
        self,
        judge: Ranker,
        best: Sequence[Rank],
        profile: Profile,
        deadline: Deadline,
    ) -> list[Hit]:
        is_plain = profile.detail is Detail.NAMES and profile.format not in WRITABLE
        # Whoever asked has yet to print or send them, which takes about half as long again.
        timely = deadline.share(0.7).cut(best, _ALWAYS_NAMED if is_plain else 1)
        return [detailed(judge.hit(rank), profile, self._excerpts) for rank in timely]


def _check(search: Search) -> None:
    criteria, profile = search
    if profile.min_hits > profile.most:
        raise InputError.at(f"min-hits ({profile.min_hits}) is above max-hits ({profile.most})")
    if sum(1 + len(each.key) + len(each.value) for each in criteria) > MAX_CHARACTERS:
        raise InputError.at(f"a search may have at most {MAX_CHARACTERS:,} characters")
