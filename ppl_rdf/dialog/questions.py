"""The typed questions: all that can be asked, with no English but the names of things.

    library.adviser.answer(AboutStep(Kind.AFTER, "Pack goods"))
    library.adviser.answer(question("precedes", step="Pack goods", other="Ship goods"))

A step, procedure, role or condition is given by its name, or by words that resolve to it.
"""

from enum import Enum, auto
from typing import NamedTuple

from ppl_rdf._util.frozen import value
from ppl_rdf.model.diagnostics import InputError


class Kind(Enum):
    """What a question asks. `WORDINGS` says it in English."""

    HOW = auto()
    INVOLVED = auto()
    FIRST = auto()
    LAST = auto()
    IS_FIRST = auto()
    IS_LAST = auto()
    AFTER = auto()
    BEFORE = auto()
    BESIDE = auto()
    WHICH_STEP = auto()
    CALLERS = auto()
    WHO = auto()
    WHO_FIRST = auto()
    WHO_LAST = auto()
    WHO_NEXT = auto()
    DUTIES = auto()
    NEEDS = auto()
    PREREQUISITES = auto()
    REMAINING = auto()
    GIVES = auto()
    USERS = auto()
    MAKERS = auto()
    REMOVERS = auto()
    WHEN = auto()
    WHAT_IF = auto()
    MIGHT = auto()
    MUST = auto()
    ALWAYS = auto()
    OPTIONAL = auto()
    REPEATS = auto()
    ONCE = auto()
    FAILS = auto()
    PRECEDES = auto()
    CAN_PRECEDE = auto()
    MUST_PRECEDE = auto()
    DIRECTLY_PRECEDES = auto()
    LEADS_TO = auto()
    IMPLIES = auto()
    BETWEEN = auto()
    BOTH = auto()
    EXCLUSIVE = auto()
    WITHOUT = auto()
    EARLIER = auto()
    CHOICE = auto()
    CONCURRENT = auto()
    ORDERED = auto()
    UNORDERED = auto()
    SAME_AGENT = auto()
    OTHER_AGENT = auto()
    SURVEY = auto()
    DID = auto()
    WHY = auto()
    WHY_NOT = auto()
    PROGRESS = auto()
    INSTRUCTION = auto()
    BEYOND = auto()  # plain enough, but of a kind that is not answered
    UNKNOWN = auto()


class Trait(Enum):
    """What a survey looks for."""

    TASKS = auto()
    REPEATING = auto()
    OPTIONAL = auto()
    MANDATORY = auto()
    PARALLEL = auto()
    DEAD = auto()
    REACHABLE = auto()
    STUCK = auto()
    ENDLESS = auto()
    SOUND = auto()
    SUCCESS = auto()
    HUMAN = auto()
    AUTOMATIC = auto()
    TYPES = auto()
    OF_TYPE = auto()
    COMPOUND = auto()
    PRIMITIVE = auto()
    AGENTS = auto()
    LANES = auto()
    POOLS = auto()
    DATA = auto()
    DECISIONS = auto()
    STARTS = auto()
    ENDS = auto()
    TIMERS = auto()
    CYCLES = auto()
    WAITS = auto()
    SENT = auto()
    RECEIVED = auto()
    MESSAGES = auto()
    ERRORS = auto()
    UNDOING = auto()


class Wanted(Enum):
    """Whether a survey asks which steps have its trait, or if any or all do."""

    WHICH = auto()
    ANY = auto()
    ALL = auto()


class Survey(NamedTuple):
    """A question of which steps have a trait, or whether any or all do."""

    trait: Trait
    cue: str  # the words for the trait
    wanted: Wanted
    of_one_step: bool  # whether its subject may be a single step, and not only what holds steps
    of_a_sort: bool  # whether its subject is a word of their names: "which checks are optional?"
    of_lead_up: bool  # whether it is about what sets a step off, which is no deadline on the step


@value()
class AboutStep:
    """How, who, when, with what, or what comes next. With no `step`, it is about the process."""

    kind: Kind
    step: str = ""
    role: str = ""  # narrows first, last, after and before to the tasks of a lane or pool
    condition: str = ""  # narrows last to the runs that take a branch
    is_broad: bool = False  # "what does it take?" asks what leads up to a step that has no parts


@value()
class Occurrence:
    """Whether a step might, must or need not occur, perhaps supposing something."""

    kind: Kind
    step: str
    condition: str = ""
    is_plain: bool = False  # "does the clerk sign it?" asks who, and not whether it is a must
    for_each: str = ""  # the word after "all" or "every", which may count steps and not runs


@value()
class TwoSteps:
    """The order of two steps or branches, whether a run has both, or whether one role does both."""

    kind: Kind
    step: str
    other: str
    of_persons: bool = False  # a lane does not tell whether one person does two of its tasks
    joined_by_and: bool = False  # if so, an "and" within either name may be the one that parts them


@value()
class WhatIf:
    """What follows if something is so, or what a role then does."""

    condition: str
    role: str = ""
    sort: str = ""  # a word that the task which follows must have: "which repair is done if…"


@value()
class WhoNext:
    """Who goes on after a step or under a condition, or who then does the task `other`."""

    step: str = ""
    condition: str = ""
    other: str = ""


@value()
class DataUse:
    """Which steps use, make or remove some data, or whether one step does."""

    kind: Kind
    data: str
    step: str = ""
    verb: str = ""  # with the data, it may be the name of a task: "Create customer"


@value()
class WhichSteps:
    """Which steps have a trait: in a procedure, a step or a role's work, or else anywhere."""

    survey: Survey
    within: str = ""


@value()
class AboutRun:
    """Whether or why a step occurred in a run, how the run stands, or an instruction to it."""

    kind: Kind
    step: str = ""


Question = AboutStep | Occurrence | TwoSteps | WhatIf | WhoNext | DataUse | WhichSteps | AboutRun

WORDINGS: dict[type[Question], dict[Kind, str]] = {
    AboutStep: {
        Kind.HOW: "How is {step} done?",
        Kind.INVOLVED: "What is involved in {step}?",
        Kind.FIRST: "What comes first in {step}?",
        Kind.LAST: "What comes last in {step}?",
        Kind.IS_FIRST: "Is {step} the first step?",
        Kind.IS_LAST: "Is {step} the last step?",
        Kind.AFTER: "What comes after {step}?",
        Kind.BEFORE: "What comes before {step}?",
        Kind.BESIDE: "What can run in parallel with {step}?",
        Kind.WHICH_STEP: "Which step is {step}?",
        Kind.CALLERS: "Which processes use {step}?",
        Kind.WHO: "Who does {step}?",
        Kind.WHO_FIRST: "Who does the first step?",
        Kind.WHO_LAST: "Who does the last step?",
        Kind.DUTIES: "What does {step} do?",
        Kind.NEEDS: "What does {step} need?",
        Kind.PREREQUISITES: "What are the prerequisites for {step}?",
        Kind.REMAINING: "What is left after {step}?",
        Kind.GIVES: "What does {step} produce?",
        Kind.WHEN: "When does {step} occur?",
        Kind.REPEATS: "Can {step} occur more than once?",
        Kind.ONCE: "Does {step} occur at most once?",
        Kind.FAILS: "Can {step} fail?",
    },
    Occurrence: {
        Kind.MIGHT: "Might {step} occur?",
        Kind.MUST: "Is {step} required?",
        Kind.ALWAYS: "Does {step} always occur?",
        Kind.OPTIONAL: "Can {step} be skipped?",
    },
    TwoSteps: {
        Kind.PRECEDES: "Does {step} come before {other}?",
        Kind.CAN_PRECEDE: "Can {step} come before {other}?",
        Kind.MUST_PRECEDE: "Must {step} be done before {other}?",
        Kind.DIRECTLY_PRECEDES: "Does {step} come directly before {other}?",
        Kind.LEADS_TO: "Is {step} followed by {other}?",
        Kind.IMPLIES: "Does {step} imply {other}?",
        Kind.BETWEEN: "What comes between {step} and {other}?",
        Kind.BOTH: "Can {step} and {other} both occur?",
        Kind.EXCLUSIVE: "Do {step} and {other} exclude each other?",
        Kind.WITHOUT: "Can {step} occur without {other}?",
        Kind.EARLIER: "Which comes first, {step} or {other}?",
        Kind.CHOICE: "What decides between {step} and {other}?",
        Kind.CONCURRENT: "Can {step} run in parallel with {other}?",
        Kind.ORDERED: "Do {step} and {other} come in a fixed order?",
        Kind.UNORDERED: "Can {step} and {other} come in either order?",
        Kind.SAME_AGENT: "Are {step} and {other} done by the same role?",
        Kind.OTHER_AGENT: "Are {step} and {other} done by different roles?",
    },
    WhatIf: {Kind.WHAT_IF: "What happens if {condition}?"},
    WhoNext: {Kind.WHO_NEXT: "Who is next after {step}?"},
    DataUse: {
        Kind.USERS: "Which steps use {step}?",
        Kind.MAKERS: "Which steps produce {step}?",
        Kind.REMOVERS: "Which steps remove {step}?",
    },
    AboutRun: {
        Kind.DID: "Did {step} occur?",
        Kind.WHY: "Why did {step} occur?",
        Kind.WHY_NOT: "Why did {step} not occur?",
        Kind.PROGRESS: "What has happened so far?",
        Kind.INSTRUCTION: "{step}",
    },
}
"""For each type of question, its kinds, each with an English wording that asks it."""

TYPE_OF = {kind: each for each, kinds in WORDINGS.items() for kind in kinds}
KINDS = {kind.name.lower(): WORDINGS[each][kind] for kind, each in TYPE_OF.items()}
"""The names that `question` takes, with their wordings."""

OF_A_ROLE = (Kind.FIRST, Kind.LAST, Kind.AFTER, Kind.BEFORE, Kind.WHAT_IF)
"""The kinds that a role can narrow."""

UNDER_A_CONDITION = (*WORDINGS[Occurrence], Kind.WHAT_IF)
"""The kinds that can suppose something, besides who is next and what is last."""


def question(
    kind: str, step: str = "", other: str = "", condition: str = "", role: str = ""
) -> Question:
    """The typed question of one of the `KINDS`. Raises `InputError` for a part that it has not."""
    if kind not in KINDS:
        raise InputError.at(f"“{kind}” is no kind of question; there are {', '.join(KINDS)}")
    asked = Kind[kind.upper()]
    takes = {
        "step": "{step}" in KINDS[kind],
        "other": TYPE_OF[asked] in (TwoSteps, WhoNext, DataUse),
        "condition": asked in (*UNDER_A_CONDITION, Kind.WHO_NEXT, Kind.LAST),
        "role": asked in OF_A_ROLE,
    }
    for part, given in zip(takes, (step, other, condition, role), strict=True):
        if given and not takes[part]:
            raise InputError.at(f"a question of the kind “{kind}” takes no {part}")
        if not given.strip() and part != "step" and f"{{{part}}}" in KINDS[kind]:
            raise InputError.at(f"a question of the kind “{kind}” needs its {part}")
    return typed(asked, step, other, condition, role)


def typed(kind: Kind, step: str, other: str, condition: str, role: str) -> Question:
    """The question of a kind, made of those parts that its type has."""
    if kind in WORDINGS[Occurrence]:
        return Occurrence(kind, step, condition)
    if kind in WORDINGS[TwoSteps]:
        return TwoSteps(kind, step, other)
    if kind in WORDINGS[DataUse]:
        return DataUse(kind, step, other)
    if kind in WORDINGS[AboutRun]:
        return AboutRun(kind, step)
    if kind is Kind.WHAT_IF:
        return WhatIf(condition, role, other)
    if kind is Kind.WHO_NEXT:
        return WhoNext(step, condition, other)
    return AboutStep(kind, step, role, condition)


TRAITS = tuple(each.name.lower() for each in Trait if each is not Trait.OF_TYPE)
"""The names that `which_steps` takes."""


def which_steps(trait: str, within: str = "") -> WhichSteps:
    """The question of which steps have a `Trait`, named in lower case."""
    if trait not in TRAITS:
        raise InputError.at(f"“{trait}” is no trait of steps; there are {', '.join(TRAITS)}")
    asked = Trait[trait.upper()]
    verdicts = (Trait.STUCK, Trait.ENDLESS, Trait.SOUND, Trait.SUCCESS)
    wanted = Wanted.ANY if asked in verdicts else Wanted.WHICH
    return WhichSteps(Survey(asked, trait, wanted, True, False, False), within)
