"""Problems to test with: the talk's, and small random ones."""

import random
from itertools import product

from ppl_rdf.languages.hddl import read
from ppl_rdf.model.io import Input
from ppl_rdf.planning.fragment import checked_instance
from tests.external import ROOT
from tests.planning.oracle import World

EXAMPLES = ROOT / "examples" / "planning"
BRIDGE_MINUTES = {4: 60, 5: 90, 6: 130, 7: 175, 8: 235, 9: 300}
BOARD_MOVES = {"hard1": 31, "hard2": 31, "most1": 30, "most2": 30, "rand1": 24, "rand2": 20}
TALK_OPTIMA = {
    **{f"bridge-{e}-{n}": cost for e in ("cost", "seed") for n, cost in BRIDGE_MINUTES.items()},
    **{f"puzzle-{board}": moves for board, moves in BOARD_MOVES.items()},
}
LEVELS = ("strips", "adl", "numeric")

_OBJECTS = {"thing": ["a", "b", "c"], "box": ["a", "b"], "place": ["here", "there"]}
_PREDICATES = {"p": ["thing"], "q": ["box", "place"], "r": [], "s": ["place"], "fixed": ["thing"]}


def example(name):
    """The domain and problem files of one of the talk's problems."""
    return EXAMPLES / f"{name.rpartition('-')[0]}-domain.pddl", EXAMPLES / f"{name}.pddl"


def sources(domain, problem):
    texts = {"domain.pddl": domain, "problem.pddl": problem}
    return [read(Input(path, text.encode()))[0] for path, text in texts.items()]


def instance(domain, problem):
    return checked_instance(*sources(domain, problem))


def random_problem(seed, level):
    """The texts of a domain and a problem with finitely many states, most often solvable."""
    maker = _Maker(random.Random(f"{level}{seed}"), level)
    actions = "\n".join(maker.action(number) for number in range(maker.chance.randint(4, 6)))
    domain = f"""(define (domain random) (:types box - thing place)
      (:constants a b - box c - thing here there - place)
      (:predicates (p ?x - thing) (q ?x - box ?y - place) (r) (s ?y - place) (fixed ?x - thing))
      (:functions (total-cost) (weight ?x - thing) (level ?y - place)) {actions})"""
    start, metric = maker.start(), maker.metric()

    def problem(goal):
        return f"(define (problem p) (:domain random) (:init {start}) (:goal {goal}) {metric})"

    return domain, problem(maker.goal(World(domain, problem("(and)"))))


class _Maker:
    def __init__(self, chance, level):
        self.chance, self.adl, self.numeric = chance, level != "strips", level == "numeric"

    def term(self, kind, scope):
        variables = [
            name for name, has in scope.items() if has == kind or (has, kind) == ("box", "thing")
        ]
        return self.chance.choice(variables * 4 + _OBJECTS[kind])

    def literal(self, scope, predicates=("p", "q", "q", "r", "s"), negated=0.35):
        name = self.chance.choice(predicates)
        atom = f"({' '.join([name, *(self.term(kind, scope) for kind in _PREDICATES[name])])})"
        return f"(not {atom})" if self.chance.random() < negated else atom

    def variable(self, scope):
        name, kind = f"?v{len(scope)}", self.chance.choice(list(_OBJECTS))
        return f"{name} - {kind}", scope | {name: kind}

    def condition(self, scope, depth=2):
        roll = self.chance.random()
        if self.adl and depth and roll < 0.25:
            parts = f"{self.condition(scope, depth - 1)} {self.condition(scope, depth - 1)}"
            form = f"({self.chance.choice(['or', 'imply', 'and'])} {parts})"
            return f"(not {form})" if roll < 0.06 else form
        if self.adl and depth and roll < 0.4:
            variable, inner = self.variable(scope)
            quantifier = self.chance.choice(["forall", "exists"])
            return f"({quantifier} ({variable}) {self.condition(inner, depth - 1)})"
        if self.numeric and roll > 0.75:
            symbol = self.chance.choice(["<", "<=", "=", ">", ">="])
            test = f"({symbol} (level {self.term('place', scope)}) {self.amount(scope)})"
            return f"(not {test})" if roll > 0.93 else test
        if 0.5 < roll < 0.58:
            return f"(not (= {self.term('thing', scope)} {self.term('thing', scope)}))"
        return self.literal(scope, list(_PREDICATES))

    def amount(self, scope):
        options = ["0", "1", "2", f"(weight {self.term('thing', scope)})"]
        return self.chance.choice(options + [f"(level {self.term('place', scope)})"] * self.numeric)

    def effect(self, scope, depth=2):
        roll = self.chance.random()
        if self.adl and depth and roll < 0.25:
            return f"(when {self.condition(scope, 1)} {self.effect(scope, 0)})"
        if self.adl and depth and roll < 0.35:
            variable, inner = self.variable(scope)
            return f"(forall ({variable}) {self.effect(inner, depth - 1)})"
        if self.numeric and roll > 0.8:
            return f"(assign (level {self.term('place', scope)}) {self.amount(scope)})"
        if 0.5 < roll < 0.6:
            return f"(increase (total-cost) {self.amount(scope)})"
        return self.literal(scope, negated=0.45)

    def action(self, number):
        scope, parameters = {}, []
        for _ in range(self.chance.randint(0, 2)):
            variable, scope = self.variable(scope)
            parameters.append(variable)
        needs = " ".join(self.condition(scope) for _ in range(self.chance.randint(0, 2)))
        effects = " ".join(self.effect(scope) for _ in range(self.chance.randint(1, 3)))
        if self.numeric and self.chance.random() < 0.4:
            level = f"(level {self.term('place', scope)})"
            needs, effects = f"{needs} (< {level} 2)", f"{effects} (increase {level} 1)"
        return f"""(:action act{number} :parameters ({" ".join(parameters)})
          :precondition (and {needs})
          :effect (and {effects} (increase (total-cost) {self.amount(scope)})))"""

    def start(self):
        facts = [
            f"({' '.join((name, *objects))})"
            for name, kinds in _PREDICATES.items()
            for objects in product(*(_OBJECTS[kind] for kind in kinds))
            if self.chance.random() < 0.45
        ]
        fluents = ["weight a", "weight b", "weight c", "level there"]
        given = ["total-cost", "level here", *(f for f in fluents if self.chance.random() < 0.85)]
        return " ".join(facts + [f"(= ({each}) {self.chance.randint(0, 2)})" for each in given])

    def metric(self):
        metrics = ["minimize (total-cost)"] * 3 + ["minimize (+ 4 (* 3 (total-cost)))"]
        if self.numeric:
            metrics += ["maximize (- (* 3 (level here)) (total-cost))"]
        return f"(:metric {self.chance.choice(metrics)})" if self.chance.random() < 0.75 else ""

    def goal(self, world):
        """What differs in a far-off state, and sometimes one more condition."""
        states = {world.start[0]: world.start}
        layer = [world.start]
        while layer and len(states) < 40:
            reached = (world.step(each, *action) for each in layer for action in world.ground)
            fresh = {after[0]: after for after in reached if after and after[0] not in states}
            layer = list(fresh.values())
            states |= fresh
        state = list(states.values())[-1]
        parts = [f"({' '.join(atom)})" for atom in sorted(state[0] - world.start[0])]
        parts += [f"(not ({' '.join(atom)}))" for atom in sorted(world.start[0] - state[0])]
        return f"(and {' '.join(parts)} {self.condition({}) * (self.chance.random() < 0.3)})"


def board(rows, columns, tiles):
    """A sliding board, with 0 for the blank, on which the tiles are to be put in order."""
    cells = range(rows * columns)
    pairs = [(n, n + 1) for n in cells if (n + 1) % columns]
    pairs += [(n, n + columns) for n in cells[:-columns]]
    start = [f"(at t{tile} c{n})" if tile else f"(blank c{n})" for n, tile in enumerate(tiles)]
    start += [f"(adjacent c{a} c{b}) (adjacent c{b} c{a})" for a, b in pairs]
    objects = " ".join(f"{f't{n} - tile' * bool(n)} c{n} - cell" for n in cells)
    goal = " ".join(f"(at t{n} c{n})" for n in cells[1:])
    problem = f"""(define (problem board) (:domain puzzle) (:objects {objects})
        (:init {" ".join(start)}) (:goal (and {goal})))"""
    return instance((EXAMPLES / "puzzle-domain.pddl").read_text(), problem)
