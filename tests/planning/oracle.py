"""PDDL run straight from its text, by brute force, sharing no code with the product."""

import heapq
import operator
import re
from fractions import Fraction
from functools import reduce
from itertools import count, product

ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
COMPARISONS = {"=": operator.eq, "<": operator.lt, "<=": operator.le}
COMPARISONS |= {">": operator.gt, ">=": operator.ge}


def parse(text):
    stack = [[]]
    for token in re.findall(r"[()]|[^\s()]+", re.sub(r";.*", "", text.lower())):
        if token == "(":
            stack.append([])
        else:
            finished = stack.pop() if token == ")" else token
            stack[-1].append(finished)
    return stack[0][0]


def typed(words):
    pairs, waiting, words = [], [], iter(words)
    for word in words:
        if word == "-":
            kind = next(words)
            pairs, waiting = pairs + [(name, kind) for name in waiting], []
        else:
            waiting.append(word)
    return pairs + [(name, "object") for name in waiting]


class World:
    """A state is a frozenset of atoms and a frozenset of (function, value) pairs."""

    def __init__(self, domain, problem):
        sections = parse(domain)[2:] + parse(problem)[2:]
        parts = {section[0]: section[1:] for section in sections}
        self.parents = dict(typed(parts.get(":types", [])))
        self.objects = dict(typed(parts.get(":constants", [])) + typed(parts.get(":objects", [])))
        self.actions = {
            s[1]: dict(zip(s[2::2], s[3::2], strict=True)) for s in sections if s[0] == ":action"
        }
        atoms = {tuple(fact) for fact in parts[":init"] if fact[0] != "="}
        values = {tuple(f[1]): Fraction(f[2]) for f in parts[":init"] if f[0] == "="}
        self.start = (frozenset(atoms), frozenset(values.items()))
        self.goal = parts[":goal"][0]
        self.aim, self.metric = parts.get(":metric", ("minimize", None))
        self.ground = [
            (name, names)
            for name, action in self.actions.items()
            for names in self.bindings(action.get(":parameters", []), {})
        ]

    def is_a(self, kind, wanted):
        return wanted in (kind, "object") or (
            kind in self.parents and self.is_a(self.parents[kind], wanted)
        )

    def bindings(self, variables, outer):
        pairs = typed(variables)
        pools = [[o for o, k in self.objects.items() if self.is_a(k, kind)] for _, kind in pairs]
        names = [name for name, _ in pairs]
        return [outer | dict(zip(names, chosen, strict=True)) for chosen in product(*pools)]

    def number(self, term, state, names):
        """Raises KeyError or ZeroDivisionError where there is no value."""
        if isinstance(term, str):
            return Fraction(term)
        if term[0] in ARITHMETIC:
            return reduce(ARITHMETIC[term[0]], [self.number(t, state, names) for t in term[1:]])
        return dict(state[1])[tuple(names.get(word, word) for word in term)]

    def truth(self, formula, state, names):
        """1 for true, -1 for false and 0 for undefined, as in Kleene's logic."""
        match formula:
            case ["and", *parts]:
                return min((self.truth(part, state, names) for part in parts), default=1)
            case ["or", *parts]:
                return max((self.truth(part, state, names) for part in parts), default=-1)
            case ["not", part]:
                return -self.truth(part, state, names)
            case ["imply", a, b]:
                return self.truth(["or", ["not", a], b], state, names)
            case ["forall", variables, part]:
                each = self.bindings(variables, names)
                return min((self.truth(part, state, inner) for inner in each), default=1)
            case ["exists", variables, part]:
                return -self.truth(["forall", variables, ["not", part]], state, names)
            case ["=", str(a), str(b)] if not a[0].isdigit():
                return 1 if names.get(a, a) == names.get(b, b) else -1
            case [symbol, *sides] if symbol in COMPARISONS:
                try:
                    numbers = [self.number(side, state, names) for side in sides]
                except (KeyError, ZeroDivisionError):
                    return 0
                return 1 if COMPARISONS[symbol](*numbers) else -1
        return 1 if tuple(names.get(word, word) for word in formula) in state[0] else -1

    def changes(self, effect, state, names):
        match effect:
            case ["and", *parts]:
                return [change for part in parts for change in self.changes(part, state, names)]
            case ["forall", variables, part]:
                each = self.bindings(variables, names)
                return [change for inner in each for change in self.changes(part, state, inner)]
            case ["when", test, part]:
                return (
                    self.changes(part, state, names) if self.truth(test, state, names) > 0 else []
                )
            case ["not", atom]:
                return [("delete", tuple(names.get(word, word) for word in atom), None)]
            case ["increase" | "decrease" | "assign" as how, target, amount]:
                fluent = tuple(names.get(word, word) for word in target)
                return [(how, fluent, self.number(amount, state, names))]
        return [("add", tuple(names.get(word, word) for word in effect), None)]

    def step(self, state, name, names):
        action, values = self.actions[name], dict(state[1])
        if self.truth(action.get(":precondition", ["and"]), state, names) < 1:
            return None
        try:
            changes = self.changes(action[":effect"], state, names)
            for how, fluent, amount in changes:
                if how == "assign":
                    if sum(other == fluent for _, other, _ in changes) > 1:
                        return None
                    values[fluent] = amount
                elif amount is not None:
                    values[fluent] += amount if how == "increase" else -amount
        except (KeyError, ZeroDivisionError):
            return None
        atoms = state[0] - {atom for how, atom, _ in changes if how == "delete"}
        return atoms | {atom for how, atom, _ in changes if how == "add"}, frozenset(values.items())

    def value(self, state, length):
        return self.number(self.metric, state, {}) if self.metric else length

    def cost(self, steps):
        """The metric's value after a plan, or None if it is not a valid plan."""
        state = self.start
        for step in steps:
            name, *objects = parse(step)
            variables = self.actions[name].get(":parameters", [])
            names = dict(zip([variable for variable, _ in typed(variables)], objects, strict=True))
            if names not in self.bindings(variables, {}):
                return None
            if (state := self.step(state, name, names)) is None:
                return None
        return self.value(state, len(steps)) if self.truth(self.goal, state, {}) > 0 else None

    def optimum(self):
        """The best value over all reachable states. `(total-cost)` must never fall or be read."""
        sign, tie = -1 if self.aim == "maximize" else 1, count()
        queue, seen, found = [(0, next(tie), 0, self.start)], set(), []
        while queue:
            _, _, length, state = heapq.heappop(queue)
            key = (state[0], frozenset(pair for pair in state[1] if pair[0] != ("total-cost",)))
            if key in seen:
                continue
            seen.add(key)
            if self.truth(self.goal, state, {}) > 0:
                found.append(sign * self.value(state, length))
            for name, names in self.ground:
                if after := self.step(state, name, names):
                    paid = dict(after[1])["total-cost",] if self.metric else length + 1
                    heapq.heappush(queue, (paid, next(tie), length + 1, after))
        return sign * min(found) if found else None
