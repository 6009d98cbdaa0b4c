"""Checking procedures for deadlocks, loops with no way out, and their kin."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from ppl_rdf.behaviour.calls import Calls, Context
from ppl_rdf.behaviour.coordination import coordination_faults, untimed_waits
from ppl_rdf.behaviour.faults import (
    Fault,
    Kind,
    dead_steps,
    faults,
    repeated_ends,
    verdict,
)
from ppl_rdf.behaviour.moves import Move
from ppl_rdf.behaviour.runs import Json, Mention, Run, indent, mention, written
from ppl_rdf.behaviour.space import Space
from ppl_rdf.behaviour.summary import joint_games
from ppl_rdf.behaviour.verdicts import BUDGET, Verdict
from ppl_rdf.behaviour.walking import Walk
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import ProcedureRef, Step

_WORDING = {
    Kind.DEADLOCK: "deadlock: nothing more can happen, with a token waiting at {}",
    Kind.LIVELOCK: "a loop with no way out, through {}",
    Kind.LACK_OF_SYNCHRONISATION: "lack of synchronisation: two tokens can arrive at {}",
    Kind.ENDLESS_RECURSION: "recursion that can never end, through {}",
    Kind.ENDLESS_CALL: "a call that can never end: {}",
    Kind.UNANSWERED_WAIT: "an unanswered wait: no message comes for {}",
    Kind.MUTUAL_WAIT: "actors wait for each other, at {}",
    Kind.UNTAKEN_MESSAGE: "a message that nobody takes is left for {}",
    Kind.DEAD_STEP: "dead step: no run has {}",
    Kind.END_REACHED_TWICE: "two tokens can reach the end {}; BPMN allows it, but is it meant?",
}
_MOST_NAMED = 6


@dataclass(frozen=True, eq=False)
class Problem:
    """Something wrong at `steps`, with a run that leads to it. A dead step's run is empty."""

    kind: Kind
    steps: tuple[Mention, ...]
    witness: Run
    joint: bool = False  # whether several actors take part, so that each step names its own

    @property
    def message(self) -> str:
        return _WORDING[self.kind].format(_listing(self.steps, self.joint))

    @property
    def headline(self) -> str:
        return f"{self.steps[0].place}: {self.message}"

    def __str__(self) -> str:
        if self.kind is Kind.DEAD_STEP:
            return self.headline
        title = "a shortest run to it:" if self.witness.shortest else "a run to it:"
        named = [_with_actor(each) for each in self.witness.steps if self.joint]
        return f"{self.headline}\n  {title}\n{indent(named or [self.witness], 2)}"

    def to_json(self) -> Json:
        return {
            "kind": self.kind.value,
            "message": self.message,
            "steps": [self._step_json(each) for each in self.steps],
            "witness": self.witness.labels,
            "run": [self._step_json(each) for each in self.witness.steps],
            "shortest": self.witness.shortest,
        }

    def _step_json(self, step: Mention) -> Json:
        return step.to_json() | ({"actor": _actor(step)} if self.joint else {})


def _actor(step: Mention) -> str:
    return str(step.procedure.pool or step.procedure.name)


def _with_actor(step: Mention) -> str:
    return f"{step.place}: {_actor(step)}: {step.step} {step.remark}".rstrip()


def _listing(steps: Sequence[Mention], joint: bool) -> str:
    names = [f"{str(s.step)!r}{f' ({_actor(s)})' if joint else ''}" for s in steps[:_MOST_NAMED]]
    more = len(steps) - len(names)
    return ", ".join(names) + (f" and {more} more" if more else "")


def _advice(untimed: Sequence[Mention]) -> str:
    return f"no time limit on waiting at {_listing(untimed, joint=False)}"


@dataclass(frozen=True)
class Result:
    """One procedure's verdict. Pools that are checked `together` share it, and its problems."""

    procedure: Procedure = field(repr=False)
    file: str
    iri: str
    verdict: Verdict
    problems: tuple[Problem, ...]
    notes: tuple[str, ...]  # each says where a budget ran out, or a rule approximates
    together: tuple[ProcedureRef, ...] = ()
    untimed: tuple[Mention, ...] = ()  # its waits with no time limit: advice, and no problem

    @property
    def exact(self) -> bool:
        return not self.notes

    def __str__(self) -> str:
        details = indent(_details(self, {}))
        return f"{self.file}: {self.procedure.name}: {self.verdict}\n{details}".rstrip()

    def to_json(self) -> Json:
        return {
            "source": self.procedure.source,
            "iri": self.iri,
            "label": self.procedure.name,
            "verdict": self.verdict.value,
            "exact": self.exact,
            "notes": list(self.notes),
            "problems": [problem.to_json() for problem in self.problems],
            "advice": [
                {"kind": "no-time-limit", "message": _advice([each]), "steps": [each.to_json()]}
                for each in self.untimed
            ],
        }


@dataclass(frozen=True)
class CheckReport:
    results: tuple[Result, ...]

    @property
    def sound(self) -> bool:
        """Whether every procedure is known to be sound."""
        return all(result.verdict is Verdict.SOUND for result in self.results)

    def details(self) -> list[str]:
        """The text of the results that have something to say.

        A file's advice takes one line, and is kept back until nothing in the file is unsound.
        """
        lines = []
        told: dict[Problem, str] = {}
        for _, group in groupby(self.results, lambda result: result.procedure.source):
            results = list(group)
            for result in results:
                if result.problems or result.notes:
                    lines.append(f"{result.file}: {result.procedure.name}: {result.verdict}")
                    lines += [indent([line]) for line in _details(result, told)]
            untimed = [step for result in results for step in result.untimed]
            if untimed and all(result.verdict is not Verdict.UNSOUND for result in results):
                lines.append(f"{untimed[0].place}: advice: {_advice(untimed)}")
        return lines

    def __str__(self) -> str:
        return "\n".join([*self.details(), tally([result.verdict for result in self.results])])

    def to_json(self) -> Json:
        return {"results": [result.to_json() for result in self.results]}


def tally(verdicts: Sequence[str]) -> str:
    """How many procedures there are, and how many have each verdict."""
    counts = ", ".join(f"{verdicts.count(each)} {each}" for each in Verdict if each in verdicts)
    total = f"{len(verdicts)} procedure{'' if len(verdicts) == 1 else 's'}"
    return f"{total}: {counts}" if counts else total


def _details(result: Result, told: dict[Problem, str]) -> Iterator[str]:
    shared = [problem for problem in result.problems if problem in told]
    if shared:
        kinds = ", ".join(dict.fromkeys(problem.kind for problem in shared))
        yield f"{kinds}, as for {told[shared[0]]}"
    last: Counter[Move] = Counter()
    for problem in (each for each in result.problems if each not in shared):
        moves = Counter(problem.witness.moves)  # their order makes no difference to the outcome
        same = problem.joint and moves and moves == last
        yield f"{problem.headline}, by the same run" if same else str(problem)
        told[problem], last = result.procedure.name, moves
    yield from (f"note: {note}" for note in result.notes)


def check(
    catalog: Catalog, procedures: Iterable[Procedure] | None = None, budget: int = BUDGET
) -> CheckReport:
    """The verdict on each procedure of the catalog, or on those given.

    `budget` is how many states each search may visit beyond one for each move.
    """
    chosen = catalog.procedures.values() if procedures is None else procedures
    return check_with(Calls(catalog, budget), chosen)


def check_with(calls: Calls, procedures: Iterable[Procedure]) -> CheckReport:
    """The verdict on some procedures, using whatever `calls` already knows of their callees."""
    catalog = calls.catalog
    wanted = dict.fromkeys(procedure.ref for procedure in procedures)
    found: dict[ProcedureRef, Result] = {}
    for context, space in calls.solve(map(Context, wanted)):
        if isinstance(space, Walk):
            procedure = catalog.procedures[context.ref]
            place = catalog.file(procedure), catalog.iri(procedure)
            dead = _dead(catalog, procedure, space.dead)
            found[context.ref] = Result(procedure, *place, Verdict.SOUND, dead, ())
        elif context.ref in wanted:
            found.update(_results(calls, space))
    for ref in [ref for ref in wanted if ref not in found]:  # its endings were known already
        found.update(_results(calls, calls.search(calls.game(Context(ref)))))
    sources = (catalog.by_path[path] for path in dict.fromkeys(ref.source for ref in wanted))
    for game in joint_games(calls, sources):
        found.update(_results(calls, calls.search(game)))
    return CheckReport(tuple(_advised(catalog, found[ref]) for ref in wanted))


def _advised(catalog: Catalog, result: Result) -> Result:
    procedure = result.procedure
    source = catalog.by_path[procedure.source]
    if not source.messages:
        return result
    waits = untimed_waits(source, procedure)
    return replace(result, untimed=tuple(mention(catalog, procedure, step) for step in waits))


def _results(calls: Calls, space: Space) -> Iterator[tuple[ProcedureRef, Result]]:
    catalog, pools = calls.catalog, space.game.procedures
    joint = len(pools) > 1
    found = list(faults(space))
    judged = Verdict.UNSOUND if found else verdict(space)
    found += coordination_faults(space) if joint else ()
    shared = [_problem(calls, fault, joint) for fault in found]
    notes = tuple(dict.fromkeys([*space.limits, *space.game.approximations]))
    for pool in pools:
        dead = _dead(catalog, pool, dead_steps(space, pool))
        twice = [_problem(calls, fault, joint) for fault in repeated_ends(space, pool)]
        others = tuple(other.ref for other in pools if other is not pool)
        place = catalog.file(pool), catalog.iri(pool)
        yield pool.ref, Result(pool, *place, judged, (*shared, *twice, *dead), notes, others)


def _dead(catalog: Catalog, procedure: Procedure, steps: Iterable[Step]) -> tuple[Problem, ...]:
    mentions = (mention(catalog, procedure, step) for step in steps)
    return tuple(Problem(Kind.DEAD_STEP, (each,), Run(catalog, (), True)) for each in mentions)


def _problem(calls: Calls, fault: Fault, joint: bool) -> Problem:
    kind, steps = fault.kind, fault.steps
    for procedure, step in steps if kind is Kind.DEADLOCK else ():
        call = calls.of(Context(procedure.ref)).get(step.id)
        if call and not any(calls.endings(call)[:2]):
            recurs = calls.recurs(Context(procedure.ref), call)
            kind = Kind.ENDLESS_RECURSION if recurs else Kind.ENDLESS_CALL
            steps = [(procedure, step)]
            break
    named: Sequence[Mention] = [mention(calls.catalog, *each) for each in steps]
    named = [each for each in named if written(each.step)] or named
    return Problem(kind, tuple(named), Run(calls.catalog, fault.moves, fault.shortest), joint)
