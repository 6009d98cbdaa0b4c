"""Every run of a random model over concrete values, by the rules of docs/data.md.

It shares no code with the package. A state is the values and the tokens, and a token at a call
holds its callee's state. Gateways, starts, ends and the beginnings of calls take no time.
"""

from functools import cache
from itertools import product

from tests.behaviour.data.random_models import CELLS, DOMAINS

NAMES = tuple(DOMAINS)
FAILED = "failed"
STRANDED = "stranded"
MOST_EDGES = 6000


class TooBigError(Exception):
    pass


@cache
def is_true(condition, values):
    return not condition or eval(condition, {}, dict(zip(NAMES, values, strict=True)))


def with_any(values, names):
    return product(*(DOMAINS[n] if n in names else [v] for n, v in zip(NAMES, values, strict=True)))


class World:
    """`edges[state]` are the task that finishes, the values after it, and the next state."""

    def __init__(self, processes, fixed=()):
        self.processes, self.free = processes, set(NAMES).difference(fixed)
        self.visited = set()  # the nodes that a token comes to
        self.crowded, self.size = False, 0
        self.starts = self.begin("main", [None] * 3, NAMES)
        self.edges = {}
        pending = list(self.starts)
        while pending and not self.crowded:
            if self.size > MOST_EDGES:
                raise TooBigError
            if (state := pending.pop()) not in self.edges:
                self.edges[state] = [] if state == FAILED else set(self.steps("main", state))
                pending += [target for _, _, target in self.edges[state]]
                self.size += len(self.edges[state])

    def begin(self, process, values, unknown):
        start = next(iter(self.processes[process]))
        return {
            s for v in with_any(values, unknown) for s in self.settle(process, v, [], [(start, "")])
        }

    def settle(self, process, values, resting, moving):
        """The states once each moving token, a node and where it comes from, has come to rest."""
        nodes = self.processes[process]
        if not moving:
            inner = {nodes[name].inside for name, _ in resting}
            over = [t for t in resting if t[1] == "open" and t[0] not in inner]
            if over:
                resting = [token for token in resting if token != over[0]]
                yield from self.leave(process, values, resting, [], over[0][0])
            else:
                self.crowded |= len(
                    {(n, m) if isinstance(m, str) else n for n, m in resting}
                ) < len(resting)
                yield values, tuple(sorted(resting, key=repr))
            return
        (name, source), *moving = moving
        node = nodes[name]
        self.visited.add(name)
        if node.kind == "subProcess":
            start = next(each for each in nodes if nodes[each].inside == name)
            yield from self.settle(
                process, values, [*resting, (name, "open")], [(start, ""), *moving]
            )
        elif node.callee:
            given = [values[NAMES.index(node.inputs.get(each, each))] for each in NAMES]
            for inner in self.begin(node.callee, given, set(NAMES) - set(node.inputs)):
                yield from self.settle(process, values, [*resting, (name, inner)], moving)
        elif node.kind.endswith("Task"):
            yield from self.settle(process, values, [*resting, (name, "")], moving)
        elif node.kind == "parallelGateway" and len(node.flows) == 1:
            yield from self.settle(process, values, [*resting, (name, f"from {source}")], moving)
        else:
            yield from self.leave(process, values, resting, moving, name)

    def leave(self, process, values, resting, moving, name):
        node = self.processes[process][name]
        taken = [to for to, test in node.flows if test is not None and is_true(test, values)]
        taken = taken[:1] if node.kind == "exclusiveGateway" else taken
        taken = taken or [to for to, test in node.flows if test is None]
        if node.flows and not taken:
            resting = [*resting, (name, STRANDED)]
        onward = [(to, f"{name} {n}") for n, to in enumerate(taken)]
        yield from self.settle(process, values, resting, [*onward, *moving])

    def steps(self, process, state):
        values, tokens = state
        for token in tokens:
            name, mark = token
            node = self.processes[process][name]
            others = list(tokens)
            others.remove(token)
            if mark == STRANDED:
                yield None, None, FAILED
            elif isinstance(mark, tuple) and mark[1]:
                for task, after, inner in self.steps(node.callee, mark):
                    resting = tuple(sorted([*others, (name, inner)], key=repr))
                    yield task, after, FAILED if inner == FAILED else (values, resting)
            elif mark != "open":
                if node.kind == "parallelGateway":
                    if not any(other == name for other, _ in others):
                        continue
                    others = [each for each in others if each[0] != name]
                for after in self.written(node, values, mark):
                    for target in self.leave(process, after, others, [], name):
                        yield name, after, target

    def written(self, node, values, mark):
        if node.callee and node.writes is None:  # it returns all
            both = zip(NAMES, mark[0], values, strict=True)
            return [tuple(new if name in self.free else old for name, new, old in both)]
        if node.rows:
            output = next(out for cell, out in node.rows if is_true(CELLS.get(cell, ""), values))
            return [(output, *values[1:])]
        if node.copies:
            target, source = map(NAMES.index, node.copies)
            return {(*v[:target], v[source], *v[target + 1 :]) for v in with_any(values, self.free)}
        return with_any(values, self.free if node.writes is None else ())

    # What the runs come to

    def succeeds(self, state):
        return state != FAILED and not state[1]

    def faults(self):
        if self.crowded:
            return {"lack-of-synchronisation"}
        running = [state for state in self.edges if state != FAILED and state[1]]
        found = {"deadlock" for state in running if not self.edges[state]}
        found |= {"no-way-out" for _, tokens in running for _, mark in tokens if mark == STRANDED}
        earlier = {state: [] for state in self.edges}
        for state, edges in self.edges.items():
            for _, _, target in edges:
                earlier[target].append(state)
        ending = closure([s for s, edges in self.edges.items() if not edges], earlier.__getitem__)
        return found | {"livelock" for state in self.edges if state not in ending}

    def memories(self, advance):
        """Each memory that an observer of tasks can have, with whether the run has succeeded."""

        def following(node):
            state, memory = node
            return ((to, advance(memory, task, after)) for task, after, to in self.edges[state])

        nodes = closure([(state, "start") for state in self.starts], following)
        return {(memory, self.succeeds(state)) for state, memory in nodes}


def closure(roots, following):
    found, pending = set(roots), list(roots)
    while pending:
        new = set(following(pending.pop())) - found
        found |= new
        pending += new
    return found
