"""Finding samples that make formulas true: DPLL, where a subject has a set of samples left."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

MAX_STEPS = 2_000_000
"""How many parts of formulas one search may look at."""


class Among(NamedTuple):
    """That a subject is one of some samples, given as a bit set."""

    subject: int
    samples: int


class Junction(NamedTuple):
    """That all of two or more parts are true, or that some part is."""

    needs_all: bool
    parts: tuple["Among | Junction", ...]


Formula = Among | Junction | bool


class TooHardError(Exception):
    """A search that went past `MAX_STEPS`."""


def junction(needs_all: bool, parts: Iterable[Formula]) -> Formula:
    """Parts joined, with one set of samples for each subject and no junction of the same kind."""
    sets: dict[int, int] = {}
    others: list[Among | Junction] = []
    for part in parts:
        if isinstance(part, bool):
            if part is not needs_all:
                return part
            continue
        is_alike = isinstance(part, Junction) and part.needs_all is needs_all
        for each in part.parts if isinstance(part, Junction) and is_alike else (part,):
            if isinstance(each, Junction):
                others.append(each)
            else:
                subject, samples = each
                known = sets.get(subject, samples)
                sets[subject] = known & samples if needs_all else known | samples
    joined = (*map(Among, sets, sets.values()), *others)
    if len(joined) > 1:
        return Junction(needs_all, joined)
    return joined[0] if joined else needs_all


def search(formulas: Sequence[Formula], samples: Mapping[int, int]) -> dict[int, int] | None:
    """Samples of each subject, any choice of which makes the formulas true. None if there are none.

    What is said of a subject that is given no samples is false. Raises `TooHardError`.
    """
    return _Search().solve(formulas, dict(samples))


class _Search:
    def __init__(self) -> None:
        self.steps = 0

    def solve(self, formulas: Sequence[Formula], left: dict[int, int]) -> dict[int, int] | None:
        choices = self.propagate(formulas, left)
        if choices is None:
            return None
        for group in _independent(choices):
            if (found := self.branch(group, left)) is None:
                return None
            left = found
        return left

    def branch(self, choices: list[Junction], left: dict[int, int]) -> dict[int, int] | None:
        cases = [(choices, left)]
        while cases:
            choices, left = cases.pop()
            remaining = self.propagate(choices, left)
            if remaining:
                subject, samples = next(_sets(min(remaining, key=lambda each: len(each.parts))))
                for half in (~samples, samples):
                    cases.append((remaining, {**left, subject: left[subject] & half}))
            elif remaining is not None:
                return left
        return None

    def propagate(self, formulas: Sequence[Formula], left: dict[int, int]) -> list[Junction] | None:
        """Narrows `left` to what the formulas force, and returns the disjunctions still open."""
        while True:
            choices: list[Junction] = []
            narrowed = False
            for formula in formulas:
                rest = self.simplify(formula, left)
                is_all = isinstance(rest, Junction) and rest.needs_all
                for part in rest.parts if isinstance(rest, Junction) and is_all else (rest,):
                    if isinstance(part, Junction):
                        choices.append(part)
                    elif isinstance(part, Among) and left[part.subject] & part.samples:
                        left[part.subject] &= part.samples
                        narrowed = True
                    elif part is not True:
                        return None
            if self.steps > MAX_STEPS:
                raise TooHardError
            if not (narrowed and choices):
                return choices
            formulas = choices

    def simplify(self, formula: Formula, left: Mapping[int, int]) -> Formula:
        if isinstance(formula, Junction):
            self.steps += len(formula.parts)
            needs_all, parts = formula
            kept: list[Formula] = []
            for part in parts:
                rest = self.simplify(part, left)
                if not isinstance(rest, bool):
                    kept.append(rest)
                elif rest is not needs_all:
                    return rest
            return formula if tuple(kept) == parts else junction(needs_all, kept)
        if isinstance(formula, Among):
            possible = left[formula.subject]
            shared = possible & formula.samples
            return bool(shared) and (shared == possible or formula)
        return formula


def _sets(formula: Among | Junction) -> Iterator[Among]:
    if isinstance(formula, Among):
        yield formula
    else:
        for part in formula.parts:
            yield from _sets(part)


def _independent(choices: list[Junction]) -> list[list[Junction]]:
    """The choices in groups that share no subject, so that a dead end in one redoes no other."""
    groups: list[tuple[set[int], list[Junction]]] = []
    for choice in choices:
        subjects = {each.subject for each in _sets(choice)}
        met = [group for group in groups if not subjects.isdisjoint(group[0])]
        if not met:
            groups.append((subjects, [choice]))
            continue
        met[0][0].update(subjects)
        met[0][1].append(choice)
        for other in met[1:]:
            met[0][0].update(other[0])
            met[0][1].extend(other[1])
            groups.remove(other)
    return [members for _, members in groups]
