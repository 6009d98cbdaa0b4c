"""Reading a question as a survey: "which steps can repeat?", "is there a time limit on it?"

A survey has the words for one trait, a frame of words that add nothing, and perhaps a name that
says where to look. Nothing here knows any model.
"""

import re
from collections.abc import Iterator, Sequence

from ppl_rdf.dialog.parse.keywords import PLAIN, framed
from ppl_rdf.dialog.parse.lexicon import AUXILIARY
from ppl_rdf.dialog.parse.reading import Reading
from ppl_rdf.dialog.questions import Kind, Survey, Trait, Wanted
from ppl_rdf.text.words import word_set

_STEPS = r"(?:steps?|tasks?|activit(?:y|ies)|actions?|things?|parts?|work|branch(?:es)?|paths?)"
_DONE = r"(?:run|executed|reached|happens?|occurs?|done|performed|used|fired?|gets? \w+ed)"
_FINISH = r"(?:finish|end|terminate|complete|reach (?:an|the|its) end)\w*"
_PEOPLE = r"(?:an? )?(?:humans?|persons?|people|users?|hand)"
_MACHINES = r"(?:an? |the )?(?:systems?|machines?|computers?|software|engine)"

# Of a single step, the grammar has its own questions about these.
_OF_MANY = {
    Trait.REPEATING: r"""repeat\w*|repetitions?|loop(?:s|ed|ing)?(?: back)?|cycles?|rework|redone
        |more than once|twice|(?:several|multiple) times|recursi\w+|iterat\w+""",
    Trait.OPTIONAL: r"""optional|skip\w*|left out|omitted|bypassed|conditional
        |not (?:always(?: required| needed)?|mandatory)""",
    Trait.MANDATORY: rf"""mandatory|compulsory|obligatory|not (?:be skipped|optional)|never skipped
        |always(?: required| needed| have to)?|(?:in )?every (?:run|time|case)|no matter what
        |(?<=steps are )required|(?<=tasks are )required|required(?= {_STEPS})""",
    Trait.PARALLEL: r"""(?:in )?parallel(?:ism)?|concurren\w+|simultaneous\w*|at the same time
        |side by side""",
    Trait.LANES: r"(?:swim ?)?lanes",
    Trait.POOLS: r"pools",
    Trait.AGENTS: r"""who(?: all)? (?:is |are )?(?:involved|takes? part|participates?|works?)
        |(?:who are the )?(?:roles|actors|participants|parties|departments|teams|stakeholders
        |people|performers|groups|agents)(?: take part| participate)?""",
    Trait.DATA: r"data(?: objects?| stores?)?|documents|artifacts|databases",
    Trait.STARTS: r"start(?:ing)? events?|entry points",
    Trait.ENDS: r"""end(?:ing)? (?:events?|states?|points?|results?)|endings|(?:final )?outcomes
        |(?:different )?ways(?= .*\b(?:end|finish)$)""",
    Trait.WAITS: r"wait(?:s|ing)?(?: states?| points?)?",
    Trait.TASKS: r"""(?<=how many )(?:steps|tasks|activities)
        |(?<=s )(?<!steps )(?<!tasks )are (?:there|done|performed|sent)$""",
}
_OF_ANY = {
    Trait.SOUND: rf"""sound|well.formed|deadlock.free|free (?:of|from) deadlocks?
        |(?:always|guaranteed to) {_FINISH}(?: properly)?""",
    Trait.ENDLESS: r"(?:infinite|endless) (?:loops?|recursion)|live-?locks?",
    Trait.STUCK: rf"""stuck|dead-?lock\w*|hangs?|stalls?|blocked|dead ends?
        |(?:never|not|fail to) {_FINISH}|(?:wait|block|hang)s? forever""",
    Trait.SUCCESS: rf"ever {_FINISH}(?: successfully)?|{_FINISH} successfully|ever succeed",
    Trait.DEAD: rf"dead|unreachable|not reachable|never(?: be)? {_DONE}|not(?: ever)? be reached",
    Trait.REACHABLE: r"reachable",
    Trait.TYPES: r"""(?:kind|type|sort)s? of (?:task|step|activity)s?|(?:task|activity) types?
        |(?:manual\w*|a user task|by \w+(?: \w+)?) or (?:automat\w+|a service task)
        |automat\w+ or (?:manual\w*|(?:done )?by \w+(?: \w+)?)""",
    Trait.OF_TYPE: r"(?:user|service|script|send|receive|business rule) tasks?",
    Trait.HUMAN: rf"""not automat\w+|manual(?:ly)?|(?:by|needs?|requires?|involves?) {_PEOPLE}
        (?: input| involvement| intervention| interaction)?|human(?: involvement| intervention)?""",
    Trait.AUTOMATIC: rf"automat\w+|by {_MACHINES}|without {_PEOPLE}(?: involvement| intervention)?",
    Trait.COMPOUND: r"""subprocess(?:es)?|call activit(?:y|ies)|compound|abstract
        |(?:calls? )?(?:another|other|separate|own) process(?:es)?""",
    Trait.PRIMITIVE: r"primitive|atomic",
    Trait.CYCLES: r"how (?:often|frequently|many(?: times)?)",
    Trait.TIMERS: r"""timers?(?: events?)?|timeouts?|time (?:limit|constraint|frame)s?|deadlines?
        |slas?|time.(?:limited|boxed)|(?:^after )?how (?:long|much time|many (?:hours|days|weeks))
        (?=.* (?:wait|have|has|before|until|allowed)\b| (?:may|can) )|^after how \w+(?: \w+s\b)?""",
    Trait.MESSAGES: r"messages?(?: flows?)?|signals?",
    Trait.UNDOING: r"undo(?:ne|es)?|compensat\w+|roll(?:ed|s)? ?back|revers(?:ed?|es)|revert\w*",
    Trait.ERRORS: r"(?:error|exception)s?(?: handling| handlers?| events?| paths?)?|go wrong",
    Trait.DECISIONS: r"""decisions|decision points?|gateways?|choices|options|branch(?:es| points?)
        |alternatives""",
}
_CUES = {
    trait: re.compile(rf"\b(?:{''.join(map(str.strip, pattern.splitlines()))})\b", re.I)
    for trait, pattern in (_OF_ANY | _OF_MANY).items()
}
_FRAME = PLAIN | word_set(
    """can could may might must ever possible possibly potential some every each whole entire fully
    completely only how many name steps tasks activities actions parts part work ones kinds types
    process processes procedure workflow flow model diagram domain here anywhere somewhere point
    within inside during contain contains include includes involved defined modelled modeled used
    use uses handled set attached different main key total these those become takes take place
    risk chance danger way need needs made available"""
)
# Words that add nothing beside one trait.
_BESIDE = {
    Trait.TIMERS: word_set("wait waiting before until allowed limit"),
    Trait.ENDS: word_set("end finish"),
    Trait.MESSAGES: word_set(
        "send sends sent receive receives received out incoming outgoing exchange exchanged"
    ),
    Trait.ERRORS: word_set("raised thrown caught catch handle"),
    Trait.STUCK: word_set("why when"),
    Trait.PARALLEL: word_set("branches paths"),
}
_ASKING_ELSE = word_set(
    "who whom when why if unless not no never after before first last or always"
)
_GENERAL = re.compile(
    r"^(?:what|which|list|show|name|give|how many|who|where)\b"
    r"|\b(?:any\w*|there|(?:ha(?:s|ve)|contains?)(?! to)|steps|tasks|activities)\b",
    re.I,
)
_UNIVERSAL = word_set("all every each everything whole entire fully completely only")
_EXISTENTIAL = word_set("any anything something some there have has contain contains part parts")
_INSISTING = word_set("must will shall should need needs")
# That these can be so does not say that they must.
_POSSIBLE = (Trait.OPTIONAL, Trait.REPEATING, Trait.PARALLEL, Trait.STUCK, Trait.ENDLESS)
_OF_TASKS = (
    *(Trait.OPTIONAL, Trait.MANDATORY, Trait.REPEATING, Trait.PARALLEL, Trait.DEAD),
    *(Trait.REACHABLE, Trait.HUMAN, Trait.AUTOMATIC, Trait.OF_TYPE, Trait.COMPOUND),
    Trait.PRIMITIVE,
)
# These cues mean less or more than their traits do.
_INEXACT = re.compile(r"call activit|gateway|database|document|data store|go wrong", re.I)
_LEAD_UP = re.compile(r"\b(?:after|before|until|wait\w*)\b", re.I)
_HOLDING = word_set("in of within inside during for does do")


def surveys(text: str) -> Iterator[Reading]:
    """The surveys that a sentence may be. Their subject says where to look, if anything does."""
    for trait, pattern in _CUES.items():
        found = pattern.search(text)
        if found and not (found.start() and found[0].istitle()):  # "Dead Task" is a name
            rest = f"{text[: found.start()]} {text[found.end() :]}"
            lead, named, tail = framed(rest, _FRAME | _BESIDE.get(trait, frozenset()))
            if _ASKING_ELSE.intersection(map(str.lower, named)):
                continue
            is_sort = len(named) == 1 and named[0].endswith("s") and lead in (["which"], ["what"])
            if trait in _OF_MANY and not (is_sort or _is_general(text, lead, named)):
                continue
            wanted = _wanted(text, trait, found[0], {*lead, *tail})
            trait = _direction(lead, named, tail) if trait is Trait.MESSAGES else trait
            is_lead_up = trait is Trait.CYCLES or bool(_LEAD_UP.search(text))
            survey = Survey(trait, found[0], wanted, trait not in _OF_MANY, is_sort, is_lead_up)
            yield Reading(Kind.SURVEY, " ".join(named), survey=survey)


def _is_general(text: str, lead: Sequence[str], named: Sequence[str]) -> bool:
    """Whether it asks about the steps in something, and not about one step."""
    if not named:
        return bool(_GENERAL.search(text)) or not re.search(r"\b(?:it|that|this)\b", text, re.I)
    joining = [word for word in lead if word not in ("the", "a", "an", "this")][-1:]
    return bool(_GENERAL.search(text)) and not _HOLDING.isdisjoint(joining)


def _wanted(text: str, trait: Trait, cue: str, frame: set[str]) -> Wanted:
    """Where a yes or a no would answer another question, it gets the list alone."""
    if trait is Trait.TYPES or not re.match(rf"(?:{AUXILIARY}|any)\b", text, re.I):
        return Wanted.WHICH
    if _INEXACT.match(cue) or "one" in frame or (trait in _POSSIBLE and frame & _INSISTING):
        return Wanted.WHICH
    if trait is Trait.SUCCESS and not re.search(
        r"\b(?:can|could|m(?:ay|ight)|possible|ever)\b", text, re.I
    ):
        return Wanted.WHICH
    if not _UNIVERSAL.isdisjoint(frame):
        return Wanted.ALL if trait in _OF_TASKS else Wanted.WHICH
    of_all = trait in (Trait.HUMAN, Trait.AUTOMATIC) and _EXISTENTIAL.isdisjoint(frame)
    of_all = of_all and not re.match(rf"\w+ an? {_STEPS} ", text, re.I)
    return Wanted.ALL if of_all else Wanted.ANY


def _direction(lead: Sequence[str], named: Sequence[str], tail: Sequence[str]) -> Trait:
    """What is "sent to the bank" is what the bank receives."""
    frame, joining = {*lead, *tail}, set(lead[-2:] if named else ())
    if "to" in joining or "from" in joining:
        return Trait.RECEIVED if "to" in joining else Trait.SENT
    sending = not frame.isdisjoint(("send", "sends", "sent", "outgoing"))
    if sending == (not frame.isdisjoint(("receive", "receives", "received", "incoming"))):
        return Trait.MESSAGES
    return Trait.SENT if sending else Trait.RECEIVED
