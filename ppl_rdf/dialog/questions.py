"""The kinds of question, and a question as it has been read."""

from enum import Enum, auto
from typing import NamedTuple


class Kind(Enum):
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
    WHO = auto()
    WHO_NEXT = auto()
    DOES_NEXT = auto()
    DUTIES = auto()
    NEEDS = auto()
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


class Question(NamedTuple):
    kind: Kind
    subject: str = ""
    other: str = ""  # the second step of a question about two
    condition: str = ""  # what is supposed, where that stands apart from the subject
    facts_only: bool = False  # a yes or a no would mislead, as it would to "is it not required?"
    text: str = ""  # the whole sentence, if it may be read in another way
    survey: Survey | None = None
    verb: str = ""  # what is done to the subject of a question about data
