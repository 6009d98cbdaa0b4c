"""PDDL as CSP#, the language of the PAT model checker: types, predicates, start, actions, goal."""

from collections.abc import Iterator, Sequence
from itertools import product

from ppl_rdf.languages.contract import Implementation
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import Diagnostic, Severity
from ppl_rdf.model.io import Output
from ppl_rdf.planning.export.guarded import write_each
from ppl_rdf.planning.export.guarded.commands import (
    IN_RANGE,
    OVERFLOW,
    Command,
    GuardedBlock,
    arrays,
    command,
    goal,
    initial_state,
    within_bound,
)
from ppl_rdf.planning.export.guarded.expressions import ExpressionWriter, joined
from ppl_rdf.planning.instances import Instance, only_worsens

FIRST_BOUND = 1000

# The language's own words, and then those that every model has.
_RESERVED = """
    F G R Skip Stop U V X alphabet assert atomic call case channel deadlockfree default define
    deterministic divergencefree else enum false hvar if ifa ifb import include interrupt max min
    new nonterminating reaches refines tau true var while with xor
    BOUND Ini Plan Trans goal initial overflow overflows started
"""


def write(catalog: Catalog) -> Output:
    """One model for each PDDL problem, in which the cheapest way to `goal` is an optimal plan."""
    files, losses = write_each(catalog, ".csp", _lines)
    message = "the model admits only plans within its BOUND; set that to suit the problem"
    return Output(files, (*losses, Diagnostic(Severity.NOTE, message)))


def _lines(instance: Instance) -> Iterator[str]:
    expressions = ExpressionWriter(instance, _RESERVED.split(), _element)
    commands = [command(expressions, action) for action in instance.actions]
    bounded = within_bound(expressions)
    yield "// The worst value of the metric that a plan may have."
    yield f"#define BOUND {-FIRST_BOUND if instance.maximises else FIRST_BOUND};"
    yield "\n// 1. Types"
    for family in expressions.numbering.families:
        yield f"enum {{{', '.join(expressions.name('object', name) for name in family)}}};"
    yield "\n// 2. Predicates and functions"
    for name, sizes, _ in arrays(expressions):
        yield f"var {_element(name, list(map(str, sizes)))};" if sizes else f"var {name} = 0;"
    for name in dict.fromkeys(("started", *(name for each in commands for name in each.scratch))):
        yield f"var {name} = 0;"
    yield "\n// 3. Initial state\nIni() = initial{"
    yield from _statements([GuardedBlock("true", list(initial_state(expressions)))])
    yield "    started = 1;\n} -> Trans();\n\n// 4. Actions"
    for each in commands:
        yield from _process(expressions, each)
    options = [option for each in commands for option in _options(expressions, each)]
    choice = "\n    [] ".join(options) or "Stop"
    going = joined("&&", (IN_RANGE, bounded if only_worsens(instance) else "true"))
    yield f"Trans() = [{going}] (\n    {choice}\n);"
    yield "\nPlan() = Ini();\n\n// 5. Goal"
    yield f"#define goal ({joined('&&', ('started == 1', goal(expressions), bounded))});"
    aim = "max" if instance.maximises else "min"
    yield f"#assert Plan() reaches goal with {aim}({expressions.number(instance.metric, {})});"
    yield "\n// If this is valid, a number grew too large, and plans past that point are missed."
    yield f"#define overflows ({OVERFLOW} == 1);\n#assert Plan() reaches overflows;"


def _element(array: str, indices: Sequence[str]) -> str:
    return array + "".join(f"[{index}]" for index in indices)


def _call(expressions: ExpressionWriter, command: Command) -> str:
    spelling = str(command.action.name)
    name = expressions.name("process", command.action.name.key, spelling[0].upper() + spelling[1:])
    return f"{name}({', '.join(command.parameters)})"


def _process(expressions: ExpressionWriter, command: Command) -> Iterator[str]:
    yield f"{_call(expressions, command)} = [{command.guard}]"
    event = ".".join((expressions.name("event", command.action.name.key), *command.parameters))
    if command.blocks:
        yield f"  {event}{{"
        yield from _statements(command.blocks)
        yield "  } -> Trans();\n"
    else:
        yield f"  {event} -> Trans();\n"


def _statements(blocks: Sequence[GuardedBlock]) -> Iterator[str]:
    for test, assignments in blocks:
        lines = [f"{target} = {value};" for target, value, _ in assignments]
        if test != "true":
            lines = [f"if ({test}) {{", *(f"    {line}" for line in lines), "}"]
        yield from (f"    {line}" for line in lines)


def _options(expressions: ExpressionWriter, command: Command) -> Iterator[str]:
    """The choice among an action's arguments."""
    call = _call(expressions, command)
    for runs in product(*map(expressions.numbering.runs, command.action.parameters)):
        pairs = zip(command.parameters, runs, strict=True)
        ranges = "; ".join(f"{name}:{{{first}..{last}}}" for name, (first, last) in pairs)
        yield f"([] {ranges} @ {call})" if ranges else call


IMPLEMENTATION = Implementation(write=write)
