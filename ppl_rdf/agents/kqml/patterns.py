"""PPL patterns in KIF, such as `(and (possibleTask ?p ?a) (followedBy ?a ?b))`, as SPARQL."""

from collections.abc import Sequence
from itertools import count, product
from typing import NamedTuple

import pyoxigraph as ox

from ppl_rdf.agents.kqml.messages import Expression
from ppl_rdf.agents.kqml.names import KifNames
from ppl_rdf.languages.kif.vocabulary import CONDITIONAL

MAX_SENTENCES = 64  # in a pattern, once each `or` is multiplied out
_COMPARISONS = {"=": "=", "/=": "!=", "<": "<", ">": ">", "=<": "<=", "<=": "<=", ">=": ">="}
CONNECTIVES = ("and", "or", "not", "exists", "forall", *_COMPARISONS)


class _Branch(NamedTuple):
    """One way for a pattern to hold. SPARQL needs the tests beside all the facts that they use."""

    facts: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()
    bound: frozenset[str] = frozenset()
    needed: frozenset[str] = frozenset()  # the variables that it compares
    size: int = 1

    def __str__(self) -> str:
        return f"{{ {' '.join((*self.facts, *self.tests))} }}"


class KifPattern:
    """A KIF pattern, translated to SPARQL.

    `variables` gives the SPARQL name of each KIF variable, and `query` finds their values.
    """

    def __init__(self, content: Expression, names: KifNames) -> None:
        self.variables: dict[str, str] = {}
        self.conditions: set[str] = set()  # the variables that stand for a link's condition
        self._names, self._fresh = names, count()
        branches = self._branches(content)
        for branch in branches:
            if loose := sorted(branch.needed - branch.bound):
                raise content.fault(f"{loose[0]} is compared, but no fact gives it a value")
        given = {variable for branch in branches for variable in branch.bound}
        self.variables = {word: name for word, name in self.variables.items() if word in given}
        selected = " ".join(f"?{name}" for name in self.variables.values()) or "(1 AS ?holds)"
        self.query = f"SELECT DISTINCT {selected} {{ {' UNION '.join(map(str, branches))} }}"

    def _branches(self, sentence: Expression) -> list[_Branch]:
        parts = sentence.items[1:]
        match sentence.head:
            case "and" if parts:
                branches = [_Branch(size=0)]
                for part in parts:
                    pairs = product(branches, self._branches(part))
                    branches = _limited([_both(*pair) for pair in pairs], sentence)
                return branches
            case "or" if parts:
                return _limited([b for part in parts for b in self._branches(part)], sentence)
            case "not" if len(parts) == 1:
                denied = self._branches(parts[0])
                tests = tuple(f"FILTER NOT EXISTS {branch}" for branch in denied)
                needed = frozenset(v for branch in denied for v in branch.needed - branch.bound)
                return [_Branch(tests=tests, needed=needed, size=sum(b.size for b in denied))]
            case sign if sign in _COMPARISONS and len(parts) == 2:
                return [self._comparison(sign, parts)]
            case _ if len(parts) in (2, 3) and sentence.head not in CONNECTIVES:
                return [self._fact(sentence)]
        wanted = "a fact such as (followedBy ?a ?b), a comparison, or and, or, not"
        raise sentence.fault(f"expected {wanted}, not {sentence.written[:60]}")

    def _fact(self, sentence: Expression) -> _Branch:
        relation, *terms = sentence.items
        predicates = self._names.predicates(relation)
        values: list[str] = []
        if len(terms) == 2:
            first, second = (self._term(term, values) for term in terms)
            fact = f"{first} {'|'.join(f'<{iri}>' for iri in predicates)} {second} ."
        elif CONDITIONAL in predicates:
            condition = terms[1]
            if condition.head == "and" and len(condition.items) == 2:
                terms[1] = condition.items[1]
            self.conditions.add(condition.word)
            first, text, second = (self._term(term, values) for term in terms)
            link = f"[] ppl:before {first}; ppl:after {second}; ppl:condition/ppl:text {text}"
            fact = f"{first} <{CONDITIONAL}> {second} . {link} ."
        else:
            raise sentence.fault(f"{relation.written} has two arguments")
        return _Branch((*values, fact), bound=_variables(terms))

    def _comparison(self, sign: str, terms: Sequence[Expression]) -> _Branch:
        left, right = ([self._variable(t)] if is_variable(t) else self._meanings(t) for t in terms)
        if sign not in ("=", "/="):  # only a text or a number has an order, and it comes first
            if left[0].startswith("<") or right[0].startswith("<"):
                raise terms[0].fault(f'{sign} compares numbers, or texts such as "Ann"')
            test = f"{left[0]} {_COMPARISONS[sign]} {right[0]}"
        else:
            equal = " || ".join(f"COALESCE({a} IN ({', '.join(right)}), false)" for a in left)
            test = equal if sign == "=" else f"!({equal})"
        return _Branch(tests=(f"FILTER ({test})",), needed=_variables(terms))

    def _term(self, term: Expression, values: list[str]) -> str:
        """A term in SPARQL. One with several meanings adds a clause to `values`."""
        if is_variable(term):
            return self._variable(term)
        if len(meanings := self._meanings(term)) == 1:
            return meanings[0]
        name = f"?meant{next(self._fresh)}"
        values.append(f"VALUES {name} {{ {' '.join(meanings)} }}")
        return name

    def _variable(self, term: Expression) -> str:
        return "?" + self.variables.setdefault(term.word, f"v{len(self.variables)}")

    def _meanings(self, term: Expression) -> list[str]:
        nodes = self._names.nodes(term)
        if not (usable := [str(n) for n in nodes if isinstance(n, ox.NamedNode | ox.Literal)]):
            raise term.fault(f"{term.written} cannot be used in a pattern")
        return usable


def is_variable(term: Expression) -> bool:
    """Whether a term is a KIF variable, such as `?step`."""
    return term.word.startswith("?")


def _variables(terms: Sequence[Expression]) -> frozenset[str]:
    return frozenset(term.word for term in terms if is_variable(term))


def _both(one: _Branch, other: _Branch) -> _Branch:
    return _Branch(
        one.facts + other.facts,
        one.tests + other.tests,
        one.bound | other.bound,
        one.needed | other.needed,
        one.size + other.size,
    )


def _limited(branches: list[_Branch], sentence: Expression) -> list[_Branch]:
    if sum(branch.size for branch in branches) > MAX_SENTENCES:
        raise sentence.fault(f"a pattern may come to at most {MAX_SENTENCES} facts; use SPARQL")
    return branches
