"""`/ask`: the answer to a question, as the JSON of `ppl ask --json` or as a page."""

from __future__ import annotations

import heapq
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from ppl_rdf.dialog.answer import Answer, AnswerVerdict, StepRef
from ppl_rdf.dialog.answerer import MAX_LENGTH
from ppl_rdf.drawing import Marks, procedure_svg
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.sources import Procedure
from ppl_rdf.web.server.frame import framed_page, plain, way_to_top
from ppl_rdf.web.server.messages import Reply, Request
from ppl_rdf.web.server.sparql_protocol import form_fields
from ppl_rdf.web.site.pages import Site

if TYPE_CHECKING:
    from ppl_rdf.library import Library

_MOST_CHARTS = 3
_MOST_TRIED = 5  # procedures in which examples are sought
_LARGEST_EXAMPLE = 40  # steps; the page should open at once


class MarkedChart(NamedTuple):
    """A procedure's chart, and the steps that are marked on it."""

    procedure: StepRef
    steps: Sequence[StepRef]
    svg: str


class Answers:
    """Answers the questions that come to one library's server."""

    def __init__(self, library: Library, site: Site) -> None:
        self._library, self._site = library, site

    def reply(self, request: Request) -> Reply:
        """JSON for a program, and a page for a browser."""
        if request.wants_page or (not request.query and "text/html" in request.accept):
            return self.page(request)
        answer = self._library.ask(_question(request)).to_json()
        return Reply(json.dumps(answer, ensure_ascii=False).encode(), "application/json")

    def page(self, request: Request) -> Reply:
        """The question box, with the answer or else with some questions to try."""
        question, answer, fault = _question(request).strip(), None, ""
        try:
            answer = self._library.ask(question) if question else None
        except InputError as refusal:
            fault = plain(str(refusal))
        top = way_to_top(request)
        charts = list(self._charts(answer, top)) if answer else []
        return framed_page(
            self._site,
            request,
            "ask",
            "Ask",
            400 if fault else 200,
            question=question,
            longest=MAX_LENGTH,
            answer=answer,
            fault=fault,
            charts=charts,
            examples=() if answer and not _is_dead_end(answer) else self._examples,
            link=lambda spot: self._link(spot, top),
        )

    def _link(self, spot: StepRef, top: str) -> str:
        return self._site.link(top, str(spot.to_json()["iri"]))

    def _charts(self, answer: Answer, top: str) -> Iterator[MarkedChart]:
        """The first few procedures that an answer is about, with its steps marked."""
        by_procedure: defaultdict[StepRef, list[StepRef]] = defaultdict(list)
        for spot in dict.fromkeys(answer.steps or answer.subject):
            by_procedure[spot.whole] += [spot] if spot.id else []
        for number, (whole, steps) in enumerate(islice(by_procedure.items(), _MOST_CHARTS)):
            procedure = whole.procedure
            links = {t.id: self._link(whole.sibling(t.id), top) for t in procedure.chart.tasks}
            svg = procedure_svg(
                procedure,
                Marks(marked=[spot.id for spot in steps], links=links),
                source=self._library.catalog.by_path[procedure.source],
                id_prefix=f"chart{number}:",
                styled=False,
            )
            yield MarkedChart(whole, steps, svg)

    @cached_property
    def _examples(self) -> list[str]:
        """Questions about this library, each of which has been seen to get an answer."""
        procedures = self._library.catalog.procedures.values()
        fitting = (
            each
            for each in procedures
            if len(each.chart.tasks) > 1 and len(each.chart.steps) <= _LARGEST_EXAMPLE
        )
        for procedure in heapq.nlargest(_MOST_TRIED, fitting, key=_labelled_tasks):
            whole = StepRef(self._library.catalog, procedure.ref)
            first, last = (whole.sibling(procedure.chart.tasks[n].id) for n in (0, -1))
            questions = [
                f"How do I do {whole}?",
                f"What comes after {first}?",
                f"Does {last} always happen?",
                f"Who does {first}?",
            ]
            if found := [each for each in questions if self._is_answered(each)]:
                return found
        return []

    def _is_answered(self, question: str) -> bool:
        if len(question) > MAX_LENGTH:
            return False
        answer = self._library.ask(question)
        return answer.verdict is not AnswerVerdict.UNKNOWN and not answer.readings


def _labelled_tasks(procedure: Procedure) -> int:
    return len({task.label for task in procedure.chart.tasks if " " in task.label})


def _is_dead_end(answer: Answer) -> bool:
    return answer.verdict is AnswerVerdict.UNKNOWN and not (answer.offers or answer.readings)


def _question(request: Request) -> str:
    return form_fields(request).get("q", [""])[0]
