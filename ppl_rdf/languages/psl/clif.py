"""Sentences of CLIF (ISO/IEC 24707, annex A), their names, and how they are laid out."""

import re
from collections.abc import Hashable, Iterable

from ppl_rdf.model.names import unused

Form = str | tuple["Form", ...]

TRUE: Form = ("and",)
FALSE: Form = ("or",)
_WIDTH = 100

# CLIF's own words, and those of the PSL theories that we import.
_RESERVED = """
    and or not if iff forall exists roleset cl-text cl-imports cl-comment cl-module cl-excludes
    activity activity_occurrence arboreal atocc atomic before beforeEq beginof between betweenEq
    conc do earlier earlierEq endof exists_at generator hom inf- initial is_occurring_at iso_occ
    leaf leaf_occ legal min_precedes mono next_subocc object occurrence_of participates_in poss
    precedes primitive root root_occ same_grove sibling subactivity subactivity_occurrence subtree
    successor timepoint
"""


class ClifNames:
    """Gives each thing a name of its own, as near to its spelling as is safe in any reader."""

    def __init__(self, prefix: str = "") -> None:
        self._prefix = prefix
        self._given: dict[Hashable, str] = {}
        self._taken = set(_RESERVED.split())

    def of(self, thing: Hashable, spelling: str) -> str:
        if thing not in self._given:
            name = self._prefix + (re.sub(r"[^\w-]+", "_", spelling) or "_")
            name = unused(f"_{name}" if name[0].isdigit() else name, self._taken)
            self._taken.add(name)
            self._given[thing] = name
        return self._given[thing]


def quoted(text: str) -> str:
    """Text as a CLIF string."""
    escaped = text.replace("\\", "\\\\").replace("'", "\\'")
    spelled = (c if c.isprintable() else f"\\U{ord(c):06X}" for c in escaped)
    return f"'{''.join(spelled)}'"


def all_of(sentences: Iterable[Form]) -> Form:
    """The conjunction of some sentences."""
    return _join(TRUE, FALSE, sentences)


def any_of(sentences: Iterable[Form]) -> Form:
    """The disjunction of some sentences."""
    return _join(FALSE, TRUE, sentences)


def _join(neutral: Form, deciding: Form, sentences: Iterable[Form]) -> Form:
    word = neutral[0]
    parts = dict.fromkeys(
        p for each in sentences for p in (each[1:] if each[0] == word else [each])
    )
    if deciding in parts:
        return deciding
    return next(iter(parts)) if len(parts) == 1 else (word, *parts)


def exists(variables: Iterable[str], sentence: Form) -> Form:
    """A sentence under an existential quantifier, if it needs one."""
    bound = tuple(variables)
    if not bound or sentence in (TRUE, FALSE):
        return sentence
    if sentence[0] == "exists":
        return ("exists", (*bound, *sentence[1]), sentence[2])
    return ("exists", bound, sentence)


def forall(variables: Iterable[str], sentence: Form) -> Form:
    """A sentence under a universal quantifier, if it needs one."""
    bound = tuple(variables)
    return ("forall", bound, sentence) if bound else sentence


def applied(name: str, arguments: Iterable[Form]) -> Form:
    """A name applied to its arguments, or alone if there are none."""
    terms = tuple(arguments)
    return (name, *terms) if terms else name


def layout(form: Form, indent: int = 0) -> str:
    """A form on one line if it fits or is an atom, else with each operand on its own."""
    if isinstance(form, str):
        return form
    quantified = form[0] in ("forall", "exists")
    if not quantified and form[0] not in ("and", "or", "not", "if"):
        return f"({' '.join([part if isinstance(part, str) else layout(part) for part in form])})"
    head = f"{form[0]} {layout(form[1])}" if quantified else form[0]
    parts = [layout(part, indent + 2) for part in form[1 + quantified :]]
    fits = indent + len(head) + sum(map(len, parts)) + len(parts) < _WIDTH - 2
    gap = " " if fits and not any("\n" in part for part in parts) else "\n" + " " * (indent + 2)
    return f"({gap.join([str(head), *parts])})"
