"""BPMN 2.0.2's chapter 13 as an interpreter, with no code of the package.

Where the token game has places, this has what an engine has: a tree of instances. Each round,
call and event sub-process is an instance of its own, and an error climbs the tree. Each firing of
a handler is a thread, whose tokens carry its tag for as long as only that handler leads to them.
"""

from functools import cache
from itertools import combinations, product
from typing import NamedTuple

from tests.behaviour.oracle import TooBigError

TASKS = ("task", "userTask", "receiveTask")
ACTIVITIES = (*TASKS, "subProcess", "transaction", "adHocSubProcess", "callActivity")
THROWERS = ("endEvent", "intermediateThrowEvent")
THROWN = "!"  # the source of a token that has thrown its signal, and does not hear it
ANY = -1  # a number of rounds


class Instance(NamedTuple):
    """An "activity", a "body" of flow nodes, or the "undoing" that a throw event waits for."""

    role: str
    node: str
    tag: tuple = ()
    tokens: tuple = ()  # (source, target, tag); the source is "" where there is no flow
    children: tuple = ()
    fired: tuple = ()  # the handlers that count their firings, once for each
    done: tuple = ()  # what there is to compensate, each as the ids down to it
    rounds: int = 0  # still to begin
    stage: str = ""  # "due": a round must come; "closed": nothing new begins


class Throw(NamedTuple):
    kind: str
    code: str = ""
    by_work: bool = False  # a task's work is taken to fail only where that is caught


def plus(some, *more):
    return tuple(sorted((*some, *more)))


def minus(some, *gone):
    left = list(some)
    for each in gone:
        left.remove(each)
    return tuple(left)


def emptied(body):
    return body._replace(tokens=(), children=(), stage="closed")


class Semantics:
    """The moves of a diagram. Each is (the task or call that occurs, the new instance, a throw)."""

    def __init__(self, diagram, threads):
        self.diagram, self.nodes, self.threads = diagram, diagram.nodes, threads
        for name in ("into", "out_of", "reach", "own", "handlers", "entries", "moves"):
            setattr(self, name, cache(getattr(self, name)))

    # The diagram

    def into(self, node):
        return [source for source, target in self.diagram.flows if target == node]

    def out_of(self, node):
        return [target for source, target in self.diagram.flows if source == node]

    def reach(self, starts, avoiding="", handlers=False):
        found = [each for each in starts if each != avoiding]
        for node in found:
            attached = [each.id for each in self.handlers(node, "activity") if handlers]
            found += {*self.out_of(node), *attached}.difference(found, [avoiding])
        return frozenset(found)

    def own(self, origin):
        """The nodes to which only a boundary event, or a step of an ad-hoc scope, leads."""
        others = self.reach(self.entries(self.nodes[origin].scope), origin, True)
        return self.reach((origin,), "", True) - others

    def handlers(self, node, role):
        if role == "activity":
            return [each for each in self.nodes.values() if each.host == node]
        scopes = (each for each in self.diagram.inside(node) if "triggered" in each.flags)
        return [self.nodes[start] for each in scopes for start in self.entries(each.id)]

    def entries(self, scope):
        inside = self.diagram.inside(scope)
        if self.nodes[scope].tag == "adHocSubProcess":
            return tuple(each.id for each in inside if not self.into(each.id))
        return tuple(n.id for n in inside if n.tag == "startEvent" or "instantiate" in n.flags)

    # Instances

    def bodies(self, scope, called=False):
        """How a scope can begin. A call enters at the start event that has no trigger (13.3.4)."""
        if self.nodes[scope].tag == "adHocSubProcess":
            return [Instance("body", scope)]
        starts = [s for s in self.entries(scope) if not (called and self.nodes[s].event)]
        return [Instance("body", scope, tokens=(("", start, ()),)) for start in starts]

    def moves(self, instance):
        play = {"body": self.body, "activity": self.activity, "undoing": self.undoing}
        return list(play[instance.role](instance))

    def leave(self, body, node, tag, targets=None):
        tokens = []
        for target in self.out_of(node) if targets is None else targets:
            ends = self.nodes[target].tag == "endEvent"
            tokens.append((node, target, tuple(t for t in tag if ends or target in self.own(t[0]))))
        return body._replace(tokens=plus(body.tokens, *tokens))

    def thread(self, body, origin, tag):
        """A tag for one more thread, unless all that the search allows are under way."""
        tags = [token[2] for token in body.tokens] + [child.tag for child in body.children]
        fresh = ((*tag, (origin, number)) for number in range(self.threads))
        return [new for new in fresh if all(old[: len(new)] != new for old in tags)][:1]

    def work(self, task, before):
        for code in "xyz":
            yield task, before, Throw("error", code, by_work=True)

    # Bodies

    def body(self, body):
        for label, changed, throw in self.within(body):
            if throw and throw.kind == "signal" and self.nodes[body.node].tag == "process":
                yield label, self.signalled(changed), None
            else:
                yield label, changed, throw

    def within(self, body):
        for token in set(body.tokens):
            yield from self.node(body, self.nodes[token[1]], token)
        for child in set(body.children):
            rest = body._replace(children=minus(body.children, child))
            for label, changed, throw in self.moves(child):
                if throw and throw.kind == "compensate":
                    yield label, self.handed_over(rest, changed, throw.code), None
                    continue
                for result in self.after_child(rest, changed, throw):
                    yield label, *result
            if child.role == "activity":
                for handler in self.handlers(child.node, "activity"):
                    if self.comes_by_itself(handler, child):
                        yield from ((None, b, None) for b in self.boundary(rest, child, handler))
            if self.finished(child):
                yield from self.after_finishing(rest, child)
        for start in self.handlers(body.node, "body") if body.stage != "closed" else ():
            if self.comes_by_itself(start, body):
                yield from ((None, each, None) for each in self.event_scope(body, start))
        if self.nodes[body.node].tag == "adHocSubProcess":
            yield from self.ad_hoc(body)

    def node(self, body, node, token):
        tag, rest = token[2], body._replace(tokens=minus(body.tokens, token))
        if node.tag in ACTIVITIES:
            yield from self.begin(rest, node, tag)
        elif node.tag.endswith("Gateway"):
            targets = self.out_of(node.id)
            sizes = {"parallelGateway": [len(targets)], "inclusiveGateway": range(1, 9)}
            splits = [c for n in sizes.get(node.tag, [1]) for c in combinations(targets, n)]
            for taken, chosen in product(self.joined(body, node, token), splits):
                rest = body._replace(tokens=minus(body.tokens, *taken))
                yield None, self.leave(rest, node.id, tag, chosen), None
        elif node.tag not in THROWERS or not node.event or token[0] == THROWN:
            yield None, self.leave(rest, node.id, tag), None
        elif node.event == "terminate":
            yield None, emptied(body), Throw("all") if "terminateAll" in node.flags else None
        elif node.event == "signal":
            yield (
                None,
                rest._replace(tokens=plus(rest.tokens, (THROWN, *token[1:]))),
                Throw("signal"),
            )
        elif node.event in ("compensate", "cancel"):
            rest = emptied(body) if node.event == "cancel" else rest
            undoing = Instance("undoing", node.id, tag, done=rest.done)
            asks = (
                Throw("compensate", node.id) if "triggered" in self.nodes[body.node].flags else None
            )
            yield None, rest._replace(done=(), children=plus(rest.children, undoing)), asks
        else:
            thrown = self.catch(self.leave(rest, node.id, tag), Throw(node.event, node.code))
            yield from ((None, *each) for each in thrown)

    def joined(self, body, gateway, token):
        """The tokens that a gateway takes with this one, if it can fire (tables 13.1 to 13.3)."""
        if gateway.tag not in ("parallelGateway", "inclusiveGateway") or not token[0]:
            return [[token]]
        tag, sources = token[2], set(self.into(gateway.id))
        full = {source for source in sources if (source, gateway.id, tag) in body.tokens}
        if gateway.tag == "parallelGateway":
            waits = full != sources
        else:
            others = [t[1:] for t in body.tokens] + [(c.node, c.tag) for c in body.children]
            ahead = (self.reach((at,), gateway.id) for at, t in others if t[: len(tag)] == tag)
            waits = any(nodes & sources and not nodes & full for nodes in ahead)
        return [] if waits else [[(source, gateway.id, tag) for source in full]]

    def begin(self, body, node, tag):
        if "skip" in node.flags:
            yield None, self.leave(body, node.id, tag), None
        activity = Instance("activity", node.id, tag, rounds=1, stage="due")
        if node.tag in TASKS and not (node.loop or node.undo or self.handlers(node.id, "activity")):
            yield from ((node.id, *each[1:]) for each in self.after_finishing(body, activity))
            for _, _, throw in self.work(node.id, body):
                yield from ((node.id, *each) for each in self.catch(body, throw))
            return
        choices = [activity]
        if node.loop:
            due = node.loop == "until" or (node.count and node.loop != "while")
            choices = [activity._replace(rounds=node.count or ANY, stage="due" if due else "")]
        if node.loop == "parallel" and node.tag not in TASKS:
            counts = [node.count] if node.count else range(self.threads + 1)
            choices = [
                activity._replace(rounds=count, stage="due" if count else "") for count in counts
            ]
        for each in choices:
            label = node.id if node.tag in (*TASKS, "callActivity") and not node.loop else None
            yield label, body._replace(children=plus(body.children, each)), None

    def handed_over(self, rest, child, event):
        """An event sub-process compensates what is done in the scope around it too (10.7.2)."""
        undoing = next(each for each in child.children if each.node == event)
        more = undoing._replace(done=plus(undoing.done, *rest.done))
        child = child._replace(children=plus(minus(child.children, undoing), more))
        return rest._replace(done=(), children=plus(rest.children, child))

    def after_child(self, rest, child, throw):
        body = rest._replace(children=plus(rest.children, child))
        if not throw:
            return [(body, None)]
        if throw.kind == "all":
            return [(emptied(body), None if self.nodes[body.node].tag == "process" else throw)]
        if child.role == "body" or throw.kind == "signal":
            return [(body, throw)]  # event sub-processes of one scope do not catch each other
        if child.role == "activity" and (catchers := self.catchers(child, throw)):
            return [(b, None) for each in catchers for b in self.boundary(rest, child, each)]
        return self.catch(body, throw)

    def after_finishing(self, body, child):
        node = self.nodes[child.node]
        if child.role == "undoing" and node.event == "cancel":
            yield None, body, Throw("cancel")
        elif child.role == "activity":
            done = [(node.id, *path) for path in child.done]
            if len(body.done) > 6:
                raise TooBigError
            body = self.leave(body._replace(done=plus(body.done, *done)), node.id, child.tag)
            yield None, body, None
            if "early" in self.nodes[body.node].flags and self.is_ad_hoc(body):
                running = body.children if "waits" in self.nodes[body.node].flags else ()
                yield None, emptied(body)._replace(children=running), None
        else:
            yield None, self.leave(body, node.id, child.tag), None

    def is_ad_hoc(self, body):
        return self.nodes[body.node].tag == "adHocSubProcess"

    def ad_hoc(self, body):
        """13.3.5: what has no way in is always enabled."""
        one_at_a_time = "in-turn" in self.nodes[body.node].flags
        if body.stage != "closed" and not (one_at_a_time and body.children):
            for entry in self.entries(body.node):
                for tag in self.thread(body, entry, ()):
                    yield from self.begin(body, self.nodes[entry], tag)

    def finished(self, instance):
        if instance.role == "undoing":
            return not instance.done
        return not instance.tokens and not instance.children and instance.stage != "due"

    # Handlers

    def comes_by_itself(self, handler, instance):
        if handler.event == "escalation":
            return bool(handler.host) and self.nodes[handler.host].tag in TASKS
        most = {"PT1H": 1, "R2/PT1H": 2}.get(handler.code, 99)
        outer = handler.event in ("timer", "message", "signal")
        return outer and instance.fired.count(handler.id) < most

    def signalled(self, instance):
        """An instance once all that listens in it has heard a signal (10.5.1)."""
        if self.nodes[instance.node].tag == "callActivity":
            return instance  # for a callee, it is one of the signals that can come at any time
        heard = instance._replace(children=plus(map(self.signalled, instance.children)))
        if instance.role != "body":
            return heard
        for token in instance.tokens:
            node = self.nodes[token[1]]
            if node.event == "signal" and node.tag == "intermediateCatchEvent":
                heard = self.leave(heard._replace(tokens=minus(heard.tokens, token)), *token[1:])
        for child in heard.children:
            for handler in sorted(
                self.handlers(child.node, "activity"), key=lambda h: h.interrupts
            ):
                if handler.event == "signal" and child in heard.children:
                    rest = heard._replace(children=minus(heard.children, child))
                    heard = (*self.boundary(rest, child, handler), heard)[0]
        for start in self.handlers(instance.node, "body") if instance.stage != "closed" else ():
            if start.event == "signal":
                heard = (*self.event_scope(heard, start), heard)[0]
        return heard

    def counted(self, instance, handler):
        counts = handler.code in ("PT1H", "R2/PT1H")
        return instance._replace(fired=plus(instance.fired, *[handler.id] * counts))

    def catchers(self, instance, throw):
        """The handlers with the code that is thrown, else those that take any (13.5.3)."""
        fitting = [h for h in self.handlers(instance.node, instance.role) if h.event == throw.kind]
        return [h for h in fitting if h.code == throw.code][:1] or [
            h for h in fitting if not h.code
        ][:1]

    def catch(self, body, throw):
        if starts := self.catchers(body, throw):
            return [(each, None) for start in starts for each in self.event_scope(body, start)]
        return [(body, throw)]

    def boundary(self, rest, host, handler):
        if handler.interrupts:
            return [self.leave(rest, handler.id, host.tag)]
        body = rest._replace(children=plus(rest.children, self.counted(host, handler)))
        return [self.leave(body, handler.id, t) for t in self.thread(body, handler.id, host.tag)]

    def event_scope(self, body, start):
        (new,) = self.bodies(start.scope)
        if start.interrupts:
            return [emptied(body)._replace(children=(new,))]
        room = sum(child.node == start.scope for child in body.children) < self.threads
        return [self.counted(body, start)._replace(children=plus(body.children, new))] * room

    # Activities (13.3.3, 13.3.6, 13.3.7)

    def activity(self, activity):
        node = self.nodes[activity.node]
        if activity.rounds and (node.loop == "parallel" or not activity.children):
            left = max(activity.rounds - 1, ANY)
            owed = left > 0 and (node.loop == "parallel" or node.loop == "sequential")
            begun = activity._replace(rounds=left, stage="due" if owed else "")
            label = node.id if node.loop and node.tag in (*TASKS, "callActivity") else None
            if node.tag in TASKS:
                yield from ((label, each, None) for each in self.after_round(begun, ()))
                yield from self.work(label, activity)
            else:
                called = node.tag == "callActivity"
                for body in self.bodies(node.code if called else node.id, called):
                    yield label, begun._replace(children=plus(begun.children, body)), None
                yield from self.work(label, activity) if called else ()
        for body in set(activity.children):
            rest = activity._replace(children=minus(activity.children, body))
            for label, changed, throw in self.moves(body):
                yield label, rest._replace(children=plus(rest.children, changed)), throw
            if self.finished(body):
                inner = () if node.tag == "callActivity" else body.done
                yield from ((None, each, None) for each in self.after_round(rest, inner))

    def after_round(self, activity, inner):
        node = self.nodes[activity.node]
        done = plus(activity.done, *([()] if node.undo else inner))
        if len(done) > 6:
            raise TooBigError
        yield activity._replace(done=done)
        if "early" in node.flags and node.loop:
            yield activity._replace(done=done, children=(), rounds=0, stage="")

    # Compensation (13.5.5)

    def undoing(self, undoing):
        for path in set(undoing.done):
            if self.diagram.flowable or not any(self.before(path, p) for p in undoing.done):
                task = self.nodes[path[-1]].undo
                yield task, undoing._replace(done=minus(undoing.done, path)), None
                yield from self.work(task, undoing)

    def before(self, one, other):
        """Whether sequence flows put one activity before another, so that it is undone later."""
        for a, b in zip(one, other, strict=False):
            if a != b:
                return b in self.reach((a,), "", True) and a not in self.reach((b,), "", True)
        return False

    # Faults

    def crowded(self, instance):
        """Whether two tokens of one thread are at one place, or in one activity."""
        places = [(c.node, c.tag) for c in instance.children if c.role == "activity"]
        for source, target, tag in instance.tokens:
            apart = self.nodes[target].tag in ("parallelGateway", "inclusiveGateway", "endEvent")
            places.append((source if apart else "", target, tag))
        return len(set(places)) < len(places) or any(map(self.crowded, instance.children))
