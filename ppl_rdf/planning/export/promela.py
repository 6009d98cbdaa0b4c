"""PDDL as Promela, the language of the Spin model checker. A failed assertion's trail is a plan."""

import re
from collections.abc import Iterator, Sequence
from math import prod

from ppl_rdf.languages.contract import Implementation
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.io import Output
from ppl_rdf.planning.export.guarded import write_each
from ppl_rdf.planning.export.guarded.commands import (
    IN_RANGE,
    OVERFLOW,
    Array,
    Command,
    GuardedBlock,
    arrays,
    command,
    goal,
    initial_state,
    within_bound,
)
from ppl_rdf.planning.export.guarded.expressions import ExpressionWriter, joined
from ppl_rdf.planning.export.guarded.ranges import LARGEST
from ppl_rdf.planning.instances import Fact, Instance, ground, only_worsens, required

# The language's own words, and then those that every model has.
_RESERVED = """
    D_proctype active assert atomic bit bool break byte c_code c_decl c_expr c_state c_track chan
    d_step defined do else empty enabled eval false fi for full get_priority goto hidden i386 if in
    init inline int len linux local ltl mtype nempty never nfull notrace np_ od of pc_value pid
    print printf printm priority proctype provided return run select set_priority short show skip
    timeout trace true typedef unix unless unsigned xr xs
    BOUND count end goal overflow plan within_bound
"""
_STATEMENTS_AT_ONCE = 200  # Spin limits the length of a d_step


def write(catalog: Catalog) -> Output:
    """One model for each PDDL problem. `spin -DBOUND=n` admits only plans within that bound."""
    return write_each(catalog, ".pml", _lines)


def _lines(instance: Instance) -> Iterator[str]:
    expressions = ExpressionWriter(instance, _RESERVED.split(), _element)
    commands = [command(expressions, action) for action in instance.actions]
    yield "/* Types */"
    for name, number in expressions.numbering.numbers.items():
        yield f"#define {expressions.name('object', name)} {number}"
    yield "\n/* Predicates and functions */"
    scratch = dict.fromkeys(name for each in commands for name in each.scratch)
    for array in (*arrays(expressions), *(Array(name, (), truth=False) for name in scratch)):
        yield from _declaration(expressions, array)
    yield "\n/* With no bound, costs are not counted, which keeps the states few. */\n#ifdef BOUND"
    yield f"#if BOUND > {LARGEST} || BOUND < -{LARGEST}\n#error BOUND must fit in 32 bits\n#endif"
    yield f"#define within_bound ({within_bound(expressions)})\n#define count(change) change"
    yield "#else\n#define within_bound true\n#define count(change) skip\n#endif"
    yield "\n/* Actions */"
    pruning = "within_bound" if only_worsens(instance) else "true"
    for each in commands:
        test, effect = _calls(expressions, each, each.parameters)
        yield f"#define {test} ({joined('&&', (IN_RANGE, pruning, each.guard))})"
        yield from (f"inline {effect} {{", *_statements(each.blocks, "  "), "}\n")
    yield f"#define goal ({joined('&&', (goal(expressions), 'within_bound'))})"
    yield "\nactive proctype plan() {"
    first = list(initial_state(expressions))
    for start in range(0, len(first), _STATEMENTS_AT_ONCE):
        block = GuardedBlock("true", first[start : start + _STATEMENTS_AT_ONCE])
        yield from ("  d_step {", *_statements([block], "    "), "  };")
    yield "  skip;\nend:\n  do\n  :: goal -> assert(false); break"
    yield f'  :: {OVERFLOW} -> printf("a number grew too large for 32 bits\\n"); false'
    for each in commands:
        yield from _options(expressions, each)
    yield "  od\n}"


def _element(array: str, indices: Sequence[str]) -> str:
    return f"{array}({', '.join(indices)})" if indices else array


def _declaration(expressions: ExpressionWriter, array: Array) -> Iterator[str]:
    """Promela's arrays have one dimension, and their names must not clash with any in its C."""
    storage = expressions.name("storage", array.name, f"pddl_{array.name}")
    kind = "bit" if array.truth else "int"
    if not array.sizes:
        yield f"{kind} {storage};\n#define {array.name} {storage}"
        return
    indices = [f"_{place + 1}" for place in range(len(array.sizes))]
    strides = [prod(array.sizes[place + 1 :]) for place in range(len(array.sizes))]
    terms = (f"({i}) * {n}" if n > 1 else f"({i})" for i, n in zip(indices, strides, strict=True))
    yield f"{kind} {storage}[{prod(array.sizes)}];"
    yield f"#define {_element(array.name, indices)} {storage}[{' + '.join(terms)}]"


def _calls(
    expressions: ExpressionWriter, command: Command, arguments: Sequence[str]
) -> tuple[str, str]:
    """An action's test and its effect, with these arguments."""
    name = command.action.name
    test = expressions.name("test", name.key, f"can_{name}")
    effect = expressions.name("action", name.key, str(name))
    return _element(test, arguments), f"{effect}({', '.join(arguments)})"


def _statements(blocks: Sequence[GuardedBlock], indent: str) -> Iterator[str]:
    for test, assignments in blocks:
        lines = [f"count({t} = {v});" if counts else f"{t} = {v};" for t, v, counts in assignments]
        if test != "true":
            lines = ["if", f":: {test} ->", *(f"   {line}" for line in lines), ":: else", "fi;"]
        yield from (indent + line for line in lines)
    if not blocks:
        yield f"{indent}skip;"


def _options(expressions: ExpressionWriter, command: Command) -> Iterator[str]:
    """An option for each list of arguments that the unchanging facts allow."""
    instance, action = expressions.instance, command.action
    unchanging = instance.predicates.keys() - instance.changing_predicates
    needs = [atom for atom in required(action.precondition) if atom.predicate in unchanging]
    for objects in expressions.fillings(action.parameters):
        binding = {each.name: name for each, name in zip(action.parameters, objects, strict=True)}
        if all(ground(need.predicate, need.arguments, binding) in instance.facts for need in needs):
            arguments = [expressions.name("object", name) for name in objects]
            test, effect = _calls(expressions, command, arguments)
            step = re.sub(r"[^\w ()-]", "_", str(Fact(action.name.key, objects)), flags=re.ASCII)
            yield f'  :: d_step {{ {test} -> {effect}; printf("{step}\\n") }}'


IMPLEMENTATION = Implementation(write=write)
