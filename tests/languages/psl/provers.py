"""A reader of CLIF, and its translations for z3 and for E. None of it is the writer's code."""

import re
import subprocess

from tests.external import module, program, shared

_TOKEN = re.compile(r"""/\*.*?\*/|'(?:[^'\\]|\\.)*'|"[^"]*"|[()]|[^\s()]+""", re.S)
_THEORIES = (
    "psl_core",
    "psl_subactivity",
    "psl_occtree",
    "psl_atomic",
    "psl_complex",
    "psl_actocc",
)


def sentences(text):
    """The sentences of a CLIF text, or of bare ones, as nested lists."""
    stack = [[]]
    for token in _TOKEN.findall(text):
        if token == "(":
            stack.append([])
        elif token == ")":
            done = stack.pop()
            stack[-1].append(done)
        elif not token.startswith("/*"):
            stack[-1].append(token)
    [forms] = stack
    forms = forms[0][2:] if forms[0][0] == "cl-text" else forms
    return [form for form in forms if form[0] not in ("cl-comment", "cl-imports")]


def real_psl():
    files = [
        file for name in _THEORIES for file in shared(f"corpora/ontologies/psl/{name}").iterdir()
    ]
    return [each for file in files for each in sentences(file.read_text())]


def e_status(axioms, goal, seconds=10):
    """The SZS status that E gives."""
    lines = [f"fof(a{n}, axiom, {_tptp(each, {})})." for n, each in enumerate(axioms)]
    lines.append(f"fof(goal, conjecture, {_tptp(goal, {})}).")
    command = [program("eprover"), "--auto", f"--cpu-limit={seconds}", "-s"]
    ran = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True)
    return re.search(r"SZS status (\w+)", ran.stdout)[1]


def _tptp(form, bound):
    match form:
        case str():
            return bound.get(form) or "'{}'".format(re.sub(r"[^ -&(-\[\]-~]", "_", form))
        case ["forall" | "exists" as word, variables, body]:
            inner = bound | {name: f"V{len(bound)}_{n}" for n, name in enumerate(variables)}
            listing = ",".join(inner[name] for name in variables)
            return f"({'!' if word == 'forall' else '?'}[{listing}]: {_tptp(body, inner)})"
        case ["not", operand]:
            return f"(~ {_tptp(operand, bound)})"
    parts = [_tptp(part, bound) for part in form[1:]]
    infix = {"and": " & ", "or": " | ", "if": " => ", "iff": " <=> ", "=": " = "}.get(form[0])
    return f"({infix.join(parts)})" if infix else f"{_tptp(form[0], {})}({','.join(parts)})"


def z3_refutes(axioms, seconds=20):
    """`unsat` if the sentences contradict each other, `sat` if they have a model."""
    z3 = module("z3")
    thing = z3.DeclareSort("Thing")

    def translate(form, result):
        match form:
            case str():
                return z3.Const(form, thing)
            case ["forall" | "exists" as word, variables, body]:
                bound = [z3.Const(name, thing) for name in variables]
                return (z3.ForAll if word == "forall" else z3.Exists)(
                    bound, translate(body, result)
                )
            case ["=", left, right]:
                return translate(left, thing) == translate(right, thing)
            case [word, *parts] if word in connectives:
                return connectives[word](*(translate(part, result) for part in parts))
        name, *terms = form
        function = z3.Function(name, *[thing] * len(terms), result)
        return function(*(translate(term, thing) for term in terms))

    connectives = {"and": z3.And, "or": z3.Or, "not": z3.Not, "if": z3.Implies}
    connectives["iff"] = lambda left, right: left == right
    solver = z3.Solver()
    solver.set(timeout=seconds * 1000)
    solver.add(*(translate(each, z3.BoolSort()) for each in axioms))
    return str(solver.check())


def holds_of_run(sentence, run):
    """Whether an existential sentence holds where `run` names the activity of each instant."""
    z3 = module("z3")

    def time(term):
        return z3.Int(term if isinstance(term, str) else term[1])

    def translate(form):
        match form:
            case ["exists", _, body]:
                return translate(body)
            case ["and" | "or" as word, *parts]:
                return (z3.And if word == "and" else z3.Or)(*map(translate, parts))
            case ["occurrence_of", occurrence, activity]:
                name = activity if isinstance(activity, str) else activity[0]
                return z3.Or(*(time(occurrence) == n for n, done in enumerate(run) if done == name))
            case ["root_occ" | "leaf_occ", atomic, occurrence]:
                return time(atomic) == time(occurrence)
            case ["min_precedes", first, then, _]:
                return time(first) < time(then)
            case ["beforeEq", first, then]:  # a task takes a while, and a time point does not
                return time(first) + (first[0] == "endof") <= time(then)
            case ["subactivity_occurrence", _, "?occ"]:
                return z3.BoolVal(True)
        raise AssertionError(form)

    solver = z3.SimpleSolver()
    solver.add(translate(sentence))
    return solver.check() == z3.sat
