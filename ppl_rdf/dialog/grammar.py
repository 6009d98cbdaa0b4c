"""What kind of question a sentence is, and which of its words name steps or conditions.

The first form that fits decides; `cues` has the second try. Nothing here knows any model.
"""

import re
from enum import Enum, auto
from typing import NamedTuple

from ppl_rdf.dialog.quantities import MARKED_QUANTITY
from ppl_rdf.dialog.rewording import (
    AFTER,
    AUXILIARY,
    BE,
    BEFORE,
    NEGATION,
    SUPPOSING,
    as_command,
    reworded,
)
from ppl_rdf.dialog.words import stem, tokens, word_set


class Kind(Enum):
    HOW = auto()
    INVOLVED = auto()
    FIRST = auto()
    LAST = auto()
    AFTER = auto()
    BEFORE = auto()
    BESIDE = auto()
    WHO = auto()
    DUTIES = auto()
    NEEDS = auto()
    GIVES = auto()
    WHEN = auto()
    WHAT_IF = auto()
    MIGHT = auto()
    MUST = auto()
    ALWAYS = auto()
    OPTIONAL = auto()
    REPEATS = auto()
    FAILS = auto()
    PRECEDES = auto()
    CAN_PRECEDE = auto()
    MUST_PRECEDE = auto()
    BOTH = auto()
    WITHOUT = auto()
    EARLIER = auto()
    CONCURRENT = auto()
    DID = auto()
    WHY = auto()
    WHY_NOT = auto()
    PROGRESS = auto()
    INSTRUCTION = auto()
    BEYOND = auto()  # plain enough, but of a kind that is not answered
    UNKNOWN = auto()


class Question(NamedTuple):
    kind: Kind
    subject: str = ""
    other: str = ""  # the second step of a question about two
    condition: str = ""  # what is supposed, where that stands apart from the subject
    facts_only: bool = False  # a yes or a no would mislead, as it would to "is it not required?"
    text: str = ""  # the whole sentence, if it may be read in another way


LIGHT = frozenset(
    map(
        stem,
        word_set(
            """happen occur need require necessary mandatory compulsory obligatory essential
            optional possible possibly able likely allowed get perform execute handle process
            procedure workflow method action thing stuff point sometimes usually normally
            typically eventually finally definitely guaranteed supposed going go
            successfully chance both very whole entire overall new nobody"""
        ),
    )
)
"""Terms that frame a question. They name a step only where its name has them."""

ACTING = word_set("agent actor performer")
"""The roles of those who do a step."""

ROLES = {
    "to": word_set("destination recipient receiver target addressee to goal"),
    "from": word_set("source origin from sender provider supplier approver giver donor"),
    "by": ACTING | word_set("approver by deadline"),
    "for": word_set("beneficiary recipient for"),
    "as": word_set("as"),
    **dict.fromkeys(("with", "using", "via"), word_set("instrument tool means with constraint")),
    **dict.fromkeys(("at", "in"), word_set("location place at time")),
}
"""The roles that each preposition can introduce."""

OBLIGED = r"\b(?:must|ha(?:s|ve) to|need(?:s|ed)?|required|necessary|mandatory|compulsory)\b"

_WHAT = r"(?:what|which)"
_STEPS = r"(?:steps?|tasks?|activit(?:y|ies)|actions?|stages?|things?|subtasks?)"
_ROLES = (
    r"(?:role|department|team|group|person|people|user|lane|pool|agent|actor|party|participant"
    r"|unit)s?"
)
# Words between "what" and "after" that add nothing: "what has to be done right after".
_COMING = (
    rf"(?: (?:{AUXILIARY}|{_STEPS}|the|to|be|been|you|we|i|they|one|he|she|it|that|comes?|came"
    r"|happens?|happened|occurs?|goes|done|gets?|needs|needed|required|performed|executed|runs?"
    r"|follows?|right|just|directly|immediately|straight|next|previous|else"
    r"|possibly|usually|then))*"
)
_TOGETHER = (
    r"(?:in parallel|at the same time|simultaneous(?:ly)?|concurrent(?:ly)?|side by side"
    r"|in (?:any|either) order|overlap)"
)
_BESIDE = rf"(?:{_TOGETHER} (?:with|to|as)|alongside)"
_CAN = r"(?:can|could|may|might|is (?:it )?possible)"
_INPUTS = r"(?:inputs?|pre-?conditions?|pre-?requisites?|requirements?|arguments?|parameters?)"
_OUTPUTS = r"(?:outputs?|results?|effects?|outcomes?)"
_DATA = r"(?: (?:data|information|documents?|resources?|conditions?|inputs?|outputs?|else))?"
_WHAT_DATA = _WHAT + _DATA + _COMING
_CASES = r"(?:condition|circumstance|case|situation|scenario)s?"
_DUTIES = r"(?:job|role|duties|tasks|responsibilit(?:y|ies))"
_ENTITLED = (
    r"(?:allowed|supposed|required|needed|tasked with|involved in"
    r"|(?:assigned|authori[sz]ed|entitled|permitted) to)"
)
_OF = r"(?:of|for|to|in|from|during|when|while)"
_IF = rf"(?P<word>{SUPPOSING}) (?P<condition>.+)"
_S, _O = r"(?P<subject>.+?)", r"(?P<other>.+?)"

_FORMS = (
    (Kind.PROGRESS, r"what (?:are|is) (?:you|we|it|the \w+) (?:waiting (?:for|on)|doing)(?: now)?"),
    (
        Kind.PROGRESS,
        r"what (?:did|have|has) (?:you |we |it |been )?(?:do|done|happened)(?: so far)?",
    ),
    (Kind.PROGRESS, rf"what{_COMING} (?:next|now|left|remains|happened|status)(?: to do)?"),
    (Kind.PROGRESS, r"where are (?:we|you)(?: now)?|status|why (?:are|is) \w+ (?:waiting|stuck)"),
    (Kind.PROGRESS, r"why (?:did|has|have) (?:it|you|the run) (?:fail|stop)\w*"),
    (Kind.PROGRESS, r"any (?:progress|news|update)|how far along .*|what is the hold-?up"),
    (Kind.PROGRESS, r"why is (?:it|this) taking so long"),
    (Kind.INSTRUCTION, r"(?P<subject>do not (?!you|we|they|i\b).+)"),
    (Kind.FAILS, rf"(?:why|when|how) (?:{_CAN}|would) {_S} (?:fail|go wrong)"),
    (Kind.WHY_NOT, rf"(?:why|how come) (?=.*{NEGATION}){_S}(?: begun| started)?(?: yet)?"),
    (Kind.WHY, rf"(?:why|how come) {_S}"),
    (Kind.WHAT_IF, rf"(?:and )?what{_COMING} (?!where){_IF}"),
    (
        Kind.WHAT_IF,
        rf"(?:what|how) (?:{AUXILIARY} )?(?P<subject>[\w ]+) (?:do|react|respond) {_IF}",
    ),
    (Kind.BESIDE, rf"{_WHAT}{_COMING} {_BESIDE} {_S}"),
    (Kind.AFTER, rf"{_WHAT}{_COMING} (?:{AFTER}|follows?|succeeds?|successors? of) {_S}"),
    (Kind.AFTER, rf"{_WHAT}{_COMING} {_S} (?:followed by|lead to)"),
    (Kind.BEFORE, rf"{_WHAT}{_COMING} (?:{BEFORE}|prece+de?s?|leads? (?:up )?to) {_S}"),
    (Kind.BEFORE, rf"{_WHAT}{_COMING} (?:predecessors? of {_S})"),
    (Kind.BEFORE, rf"{_WHAT}{_COMING} {_S} (?:preceded by|come after|follow)"),
    (Kind.AFTER, rf"{_WHAT} {AUXILIARY} {_S} (?:come before|precede)"),
    (Kind.AFTER, rf"{_S} (?:(?:comes|is) before|precedes|is followed by|leads to) what"),
    (Kind.BEFORE, rf"{_S} (?:(?:comes|is) after|follows|is preceded by) what"),
    (Kind.FAILS, rf"what (?:can|could|might) go wrong (?:{_OF}|with) {_S}"),
    (Kind.EARLIER, rf"{_WHAT}{_COMING} (?:first|earlier)[,:]? {_S},? or {_O}"),
    (Kind.AFTER, rf"(?:having )?{_S}[.,;]? (?:so |then |and )?what{_COMING}(?: now| then)?"),
    (Kind.AFTER, rf"{_WHAT}{_COMING} first{_COMING} {AFTER} {_S}"),
    (Kind.BEFORE, rf"{_WHAT}{_COMING} last{_COMING} {BEFORE} {_S}"),
    (Kind.FIRST, rf"{_WHAT}{_COMING} (?:first|initial){_COMING}(?: {_OF} {_S})?"),
    (Kind.LAST, rf"{_WHAT}{_COMING} (?:last|final){_COMING}(?: {_OF} {_S})?"),
    (Kind.FIRST, rf"(?:how|where) {AUXILIARY} {_S} (?:start|begin)"),
    (Kind.LAST, rf"(?:how|where) {AUXILIARY} {_S} (?:end|finish)"),
    # These ask to whom a thing is done, not by whom.
    (Kind.BEYOND, rf"who (?:{BE}|gets?|will be) (?!{_ENTITLED})\w+ed\b.*(?<! by)"),
    (Kind.BEYOND, rf"(?:whom? {AUXILIARY} .+ (?:to|for|with|from)|(?:to|for|with|from) whom .+)"),
    (Kind.WHO, rf"who {BE} {_ENTITLED} {_S}"),
    (Kind.WHO, rf"who has (?:the )?(?:authority|right|permission|job|responsibility) {_S}"),
    (Kind.WHO, rf"whom? (?:do|should|can) \w+ (?:go|turn|talk|speak) to {_S}"),
    (
        Kind.BEYOND,
        rf"whom? (?:{AUXILIARY} (?:we|you|i|they) .+|{BE} (?:the|an?|my|our)(?: \w+){{1,2}})",
    ),
    (Kind.WHO, rf"who {_S}[,:] (?:\w+ ){{1,3}}or(?: \w+){{1,3}}"),
    (Kind.WHO, rf"(?:who|by whom|{_WHAT} {_ROLES}|whose \w+ is it) {_S}"),
    (Kind.WHO, rf"{_S} by whom?"),
    (Kind.NEEDS, rf"{_WHAT} {BE} (?:the )?{_INPUTS} (?:needed |required )?{_OF} {_S}"),
    (Kind.GIVES, rf"{_WHAT} {BE} (?:the )?{_OUTPUTS} {_OF} {_S}"),
    (Kind.NEEDS, rf"{_WHAT_DATA} (?:need|needed|required|necessary|true|hold) \w+ {_S}"),
    (Kind.NEEDS, rf"{_WHAT}{_DATA} (?:do|does|will) {_S} (?:need|require|use|take|depend on)"),
    (
        Kind.GIVES,
        rf"{_WHAT}{_DATA} (?:do|does|will) {_S} (?:produce|return|yield|give|output|change)",
    ),
    (Kind.GIVES, rf"{_WHAT}{_DATA} (?:{BE} produced (?:by|in|when)|comes out of) {_S}"),
    (Kind.GIVES, rf"what{_COMING} (?:out of|changes (?:when|by|with)) {_S}"),
    (Kind.INVOLVED, rf"{_WHAT}{_COMING} (?:involved|included) {_OF} {_S}"),
    (Kind.INVOLVED, rf"{_WHAT}{_COMING} {_S} (?:involve|include|entail|consist of|contain|have)"),
    (Kind.HOW, rf"{_WHAT} {BE} (?:all )?(?:the )?(?:\w+ )?(?:{_STEPS}|ways?|methods?) {_OF} {_S}"),
    (Kind.HOW, rf"what (?:{BE} the (?:procedure|process)|happens) {_OF} {_S}"),
    (Kind.HOW, rf"{_WHAT} {_STEPS} (?:make up|{BE} (?:there |needed |required )?{_OF}) {_S}"),
    (
        Kind.DUTIES,
        rf"{_WHAT}(?: {_STEPS})? {AUXILIARY} {_S} (?:have to )?(?:do|perform|handle|own)",
    ),
    (Kind.DUTIES, r"what (?P<subject>the .+) (?:does|do|performs|handles)"),
    (Kind.DUTIES, rf"{_WHAT}(?: {_STEPS})? {BE} (?:done|performed|handled) by {_S}"),
    (Kind.DUTIES, rf"{_WHAT} {BE} {_S}(?: responsible for| in charge of)"),
    (Kind.WHEN, rf"how is it decided (?:whether|if|when) {_S}"),
    (Kind.WHEN, rf"(?:when|(?:under|in|on) {_WHAT} {_CASES}) {_S}"),
    (Kind.HOW, rf"(?:in )?(?:how many|{_WHAT}) ways {_S}"),
    (Kind.REPEATS, rf"how (?:often|many times) {_S}"),
    (Kind.BEYOND, r"how (?:long|much|many|soon|far|old|fast|big|well)\b.*"),
    (Kind.BEYOND, rf"how (?!exactly|{AUXILIARY} )\w+ {BE} (?:the|an?|it|this|that|\w+ing)\b.*"),
    (Kind.HOW, rf"how (?:to )?{_S}(?: works?)?"),
    (Kind.HOW, rf"(?:describe|explain|outline|summari[sz]e) {_S}"),
    (Kind.HOW, rf"(?:(?:walk|take|run|talk|guide) (?:me|us) through|tell me about) {_S}"),
    (Kind.HOW, rf"(?:list|show(?: me)?|give me) (?:all )?(?:the )?{_STEPS} {_OF} {_S}"),
    # Looser forms, which go by one telling word.
    (Kind.NEEDS, rf"{_WHAT_DATA} (?:used|needed|required|(?:go|goes|fed) into|{_INPUTS}) {_S}"),
    (Kind.GIVES, rf"{_WHAT_DATA} (?:produced|generated|{_OUTPUTS}) {_S}"),
    (Kind.WHEN, rf"{_WHAT_DATA} (?:triggers?|causes?|reasons?|(?:decides|determines) \w+) {_S}"),
    (Kind.DUTIES, rf"{_WHAT_DATA} (?:(?:belongs?|assigned|falls?) to|{_DUTIES} of) {_S}"),
    (Kind.DUTIES, rf"{_WHAT} {BE} {_S} {_DUTIES}"),
    (Kind.HOW, rf"{_WHAT_DATA} (?:makes? up|{_STEPS} {_OF}) {_S}"),
    (Kind.HOW, rf"(?:\w+ ){{0,2}}an? (?:overview|outline|summary) of {_S}"),
    (Kind.HOW, rf"what {BE} {_S}"),
    (Kind.UNKNOWN, r"(?:what|which|where|whom|whose)\b.*"),
    (Kind.CONCURRENT, rf"{AUXILIARY} {_S} (?:run )?{_BESIDE} {_O}"),
    (Kind.CONCURRENT, rf"{AUXILIARY} {_S} and {_O} (?:run )?{_TOGETHER}"),
    (Kind.PRECEDES, rf"{AUXILIARY} {_S} (?:comes? )?(?:{BEFORE}|precede|followed by) {_O}"),
    (Kind.PRECEDES, rf"{AUXILIARY} {_O} (?:comes? )?(?:(?:only )?after|follow|preceded by) {_S}"),
    (Kind.BOTH, rf"{_CAN} (?P<subject>.*?\bboth .+?) and {_O}"),
    (Kind.BOTH, rf"{_CAN} {_S} and {_O} (?:both(?: happen| occur| be done)?|in the same \w+)"),
    (Kind.WITHOUT, rf"{_CAN} {_S} without {_O}"),
    (Kind.FAILS, rf"{_CAN} {_S} (?:ever )?(?:fail|go wrong)"),
    (Kind.MUST, rf"{AUXILIARY} {_S}"),
    (Kind.UNKNOWN, r"(?:\w+ |.*[,.;:] )(?:what|which|who|whom|where|why|how)\b.*"),
    (Kind.INSTRUCTION, _S),
)

_POSSIBLY = (
    r"^(?:can|could|may|might|(?:is|are) there (?:\w+ ){0,3}(?:step|task|way)s?)\b"
    r"|\b(?:possible|possibly|chance|ever|able to|sometimes)\b"
)
_INSISTING = rf"(?:{OBLIGED}|\balways\b)"
_MANNERS = {
    Kind.OPTIONAL: r"\b(?:optional|(?:skip|omit|avoid|bypass)\w*|le(?:ft|ave) out|do without)\b",
    Kind.REPEATS: (
        r"\b(?:more than once|twice|(?:several|multiple|many) times|again|repeat\w*|(?:in a )?loop"
        r"|a second time)\b"
    ),
    Kind.ALWAYS: (
        r"\b(?:always|guaranteed|certain|(?:in |for )?(?:every|each|all) (?:time|case|run)s?"
        r"|(?:for|in|on|with) (?:every|each|all)(?= \w+$)|every"
        r"|no matter what|without exception)\b"
    ),
}
_ELLIPSIS = re.compile(
    rf"(?:(?:what|how) about |(?=for |if |with |when (?!{AUXILIARY} |to )))"
    r"(?!.*\b(?:what|which|whom?|how|why)\b)(.+)",  # with a question word, it is a whole question
    re.I,
)
UNDER_A_CONDITION = (Kind.MIGHT, Kind.MUST, Kind.ALWAYS, Kind.OPTIONAL, Kind.WHAT_IF)
_PAST = r"^(?:did|was|were|has|have|had) |\b(?:yet|already|so far)$"


def parse(text: str, previous: Question | None = None, *, paused: bool = False) -> Question:
    """Reads a sentence. After a `previous` question, "and for $900?" asks that one again.

    To a run that is `paused`, "could you…" is an instruction.
    """
    text = reworded(text)
    if previous and (rest := _ELLIPSIS.fullmatch(text)):
        return _varied(previous._replace(text=""), rest[1])
    if paused and (command := as_command(text)) != text:
        return Question(Kind.INSTRUCTION, command)
    for kind, pattern in _FORMS:
        if found := re.fullmatch(pattern, text, re.I):
            parts = found.groupdict("")
            subject, other, condition = (parts.get(name, "") for name in Question._fields[1:4])
            condition = supposing(parts.get("word", ""), condition)
            question = _refined(Question(kind, subject, other, condition, denies(text)), text)
            return question if paused and kind is Kind.INSTRUCTION else question._replace(text=text)
    return Question(Kind.UNKNOWN)


def supposing(word: str, clause: str) -> str:
    """What is supposed by a clause after a word such as "if" or "unless"."""
    return f"not {clause}" if word.lower() == "unless" else clause


def denies(text: str) -> bool:
    """Whether a sentence, or a name such as `not_ready`, has a negation."""
    return _has(NEGATION, " ".join(tokens(text)))


def _has(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text, re.I))


def _varied(previous: Question, rest: str) -> Question:
    supposed = re.match(rf"(?:for|with|(?P<word>{SUPPOSING})) ", rest, re.I)
    said = supposing(supposed["word"] or "", rest[supposed.end() :]) if supposed else rest
    if previous.kind not in UNDER_A_CONDITION:  # asked again, it would ignore the condition
        if (supposed and supposed["word"]) or MARKED_QUANTITY.search(rest):
            return Question(Kind.WHAT_IF, condition=said)
        return previous._replace(subject=said)
    if supposed or MARKED_QUANTITY.search(rest) or previous.kind is Kind.WHAT_IF:
        subject = re.split(rf" {SUPPOSING} ", previous.subject, flags=re.I)[0]
        kept = previous._replace(subject=MARKED_QUANTITY.sub("", subject))
        return kept._replace(condition=said)
    return previous._replace(subject=rest)


def _refined(question: Question, text: str) -> Question:
    """Tells apart the questions that want a yes or a no."""
    if question.other and _has(r"^(?:did|was|were) ", text):  # the order in one run
        return Question(Kind.BEYOND)
    match question.kind:
        case Kind.PRECEDES if _has(" only after ", text):
            return question._replace(kind=Kind.MUST_PRECEDE)
        case Kind.PRECEDES if _has(_POSSIBLY, text):
            return question._replace(kind=Kind.CAN_PRECEDE)
        case Kind.PRECEDES if _has(rf"{_INSISTING}.* {BEFORE} ", text):
            return question._replace(kind=Kind.MUST_PRECEDE)
        case Kind.CONCURRENT if _has(_INSISTING, text):  # that they can does not say that they must
            return question._replace(facts_only=True)
        case Kind.FAILS if _has("^(?:why|when|how) ", text):
            return question._replace(facts_only=True)
        case Kind.WITHOUT:
            return question._replace(facts_only=denies(f"{question.subject} {question.other}"))
        case Kind.MUST:
            return _whether(question.subject, text)
    return question


def _whether(subject: str, text: str) -> Question:
    """A question of whether one step occurs, by the words that say in what manner."""
    asked, *supposed = re.split(rf"(?= {SUPPOSING} )", subject, maxsplit=1, flags=re.I)
    manner = next((kind for kind, pattern in _MANNERS.items() if _has(pattern, asked)), None)
    if _has(_PAST, text):
        kind = Kind.BEYOND if manner is Kind.REPEATS else Kind.DID
        return Question(kind, subject, facts_only=denies(asked))
    # That a step can be skipped or repeated does not say that it always is.
    insists = manner in (Kind.OPTIONAL, Kind.REPEATS) and (
        _has(_INSISTING, f"{text.partition(' ')[0]} {asked}") and not _has("optional", asked)
    )
    asked = re.sub(_MANNERS[manner], "", asked, flags=re.I) if manner else asked
    kind = manner or (Kind.MIGHT if _has(_POSSIBLY, text) else Kind.MUST)
    return Question(kind, asked + "".join(supposed), facts_only=insists or denies(asked))
