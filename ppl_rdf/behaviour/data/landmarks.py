"""Whether a problem's goal is out of reach of some actions, even if nothing is ever deleted."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ppl_rdf.model.conditions import And, Atom, Condition, ForAll, Not, When
from ppl_rdf.model.sources import Source
from ppl_rdf.model.terms import Symbol, Term, Variable

_MOST_MATCHES = 200_000
_BUILT_IN = ("=", "<", "<=", ">", ">=", "sortof")
_ANY = ""

_Binding = Mapping[str, str]
_Action = tuple[Condition | None, Condition | None]


def is_out_of_reach(source: Source, goal: Condition | None, actions: Sequence[_Action]) -> bool:
    """Whether it is proved that no series of actions, as preconditions and effects, meets a goal.

    Only the atoms that a condition plainly needs are tested, and types are ignored.
    """
    plain = (isinstance(t, Symbol) for f in source.facts if f.predicate != "=" for t in f.arguments)
    if not (all(plain) and all(_is_understood(effect) for _, effect in actions)):
        return False
    facts = defaultdict[str, set[tuple[str, ...]]](set)
    for fact in source.facts:
        facts[fact.predicate].add(_objects(fact.arguments, {}))
    budget = iter(range(_MOST_MATCHES, -1, -1))

    def matches(atoms: Sequence[Atom], binding: _Binding) -> Iterator[_Binding]:
        if not atoms:
            yield binding
            return
        terms = atoms[0].arguments
        wanted = _objects(terms, binding)
        for known in list(facts[atoms[0].predicate]):
            if not next(budget, 0):
                return
            if all(a == b or _ANY in (a, b) for a, b in zip(wanted, known, strict=False)):
                pairs = zip(terms, known, strict=False)
                learnt = {t.name: each for t, each in pairs if isinstance(t, Variable) and each}
                yield from matches(atoms[1:], {**learnt, **binding})

    size = -1
    while size < (size := sum(map(len, facts.values()))):
        for precondition, effect in actions:
            for binding in matches(list(_needed(precondition)), {}):
                for predicate, objects in _added(effect, binding):
                    facts[predicate].add(objects)
    is_missed = any(next(matches([atom], {}), None) is None for atom in _needed(goal))
    return is_missed and bool(next(budget, 0))


def _objects(terms: Iterable[Term], binding: _Binding) -> tuple[str, ...]:
    return tuple(
        binding.get(term.name, _ANY)
        if isinstance(term, Variable)
        else (term.name if isinstance(term, Symbol) else _ANY)
        for term in terms
    )


def _needed(condition: Condition | None) -> Iterator[Atom]:
    if isinstance(condition, And):
        for part in condition.operands:
            yield from _needed(part)
    elif isinstance(condition, Atom) and condition.predicate not in _BUILT_IN:
        yield condition


def _is_understood(effect: Condition | None) -> bool:
    match effect:
        case And(parts):
            return all(map(_is_understood, parts))
        case ForAll(_, inner) | When(_, inner):
            return _is_understood(inner)
        case _:
            return effect is None or isinstance(effect, Atom | Not)


def _added(effect: Condition | None, binding: _Binding) -> Iterator[tuple[str, tuple[str, ...]]]:
    match effect:
        case And(parts):
            for part in parts:
                yield from _added(part, binding)
        case ForAll(bound, inner):
            yield from _added(inner, {**binding, **{each.name: _ANY for each in bound}})
        case When(_, inner):
            yield from _added(inner, binding)
        case Atom(predicate, terms):
            yield predicate, _objects(terms, binding)
