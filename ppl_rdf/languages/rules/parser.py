"""Rule files, which read like a policy. See docs/rules.md for the sentences.

Four eyes: every Payment is preceded by an Approval by a different agent
    except in "Petty cash"
    when amount > 2000
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ppl_rdf._util.spelling import similarity
from ppl_rdf.behaviour.rules.policy import Agency, Pattern
from ppl_rdf.model.diagnostics import Diagnostic, InputError, Position, error
from ppl_rdf.model.names import collapse

MAX_ERRORS = 10

_QUOTED = r""""[^"]*"|“[^”]*”|„[^“”]*[“”]|(?<!\w)'[^']*'(?!\w)|‘[^’]*’"""
# `#{...}` is an expression, and the `#` of an IRI has no space before it.
_CONTENT = re.compile(rf"(?:{_QUOTED}|(?<=\S)#|#\{{|[^#])*")
# A text in quotes is never taken apart again, so a colon inside it ends no name.
_NAME = re.compile(rf"((?:{_QUOTED}|[^:\"“])++):(?=\s|$)")
_TOKEN = re.compile(rf"(?P<quoted>{_QUOTED})|,|[^\s,\"“”]+|\S")
_ARTICLES = ("a", "an", "the", "some", "any")
_CLAUSES = ("in", "except", "when")
_KEYWORDS = (*_CLAUSES, "is", "are", "must", "may", "occurs", "never", "and", "or", "by", "of", ",")
_COMPARING = ("by a different", "by different", "by the same")
_FINISHING = ("that finishes", "that finish")
_AGENCIES = {
    **dict.fromkeys(("a different agent", "different agents"), Agency.DIFFERENT),
    **dict.fromkeys(("a different role", "different roles"), Agency.DIFFERENT),
    **dict.fromkeys(("the same agent", "the same role"), Agency.SAME),
}
_ORDERS = {
    **dict.fromkeys(("is preceded by", "must be preceded by"), Pattern.PRECEDED),
    **dict.fromkeys(("is followed by", "must be followed by"), Pattern.FOLLOWED),
}
_COUNTS = {
    **dict.fromkeys(("occurs at most once", "must occur at most once"), Pattern.ONCE),
    **dict.fromkeys(("must not occur", "never occurs"), Pattern.NEVER),
    "must occur": Pattern.MUST,
}
_APART = ("never occur together", "must not occur together")
_DONE = ("are done by", "must be done by")
# Accepted, but left out of a list of what was expected.
_SYNONYMS = (
    *("must be preceded by", "must be followed by", "must be done by", "must not occur together"),
    *("must occur at most once", "never occurs", "may occur"),
    *("a different role", "different roles", "the same role"),
)


class Word(NamedTuple):
    """A word, a name of several words, or a text in quotes."""

    text: str
    position: Position
    quoted: bool = False

    def __str__(self) -> str:
        return f'"{self.text}"' if self.quoted else self.text


class Selector(NamedTuple):
    """The tasks that have all that is given. With no name, any task."""

    name: Word | None
    kind: Word | None
    agent: Word | None
    position: Position
    finishes: bool = False
    outcome: Word | None = None  # what must be true as the task finishes

    def __str__(self) -> str:
        kind = f" of kind {self.kind}" if self.kind else ""
        agent = f" by {self.agent}" if self.agent else ""
        outcome = " that finishes" * self.finishes + (
            f" with {self.outcome}" if self.outcome else ""
        )
        return f"{self.name or 'task'}{kind}{agent}{outcome}"


class Statement(NamedTuple):
    """A rule as written. A class is the tasks of any of its selectors."""

    name: str
    text: str
    position: Position
    pattern: Pattern
    subject: Sequence[Selector]
    other: Sequence[Selector]
    agency: Agency | None
    within: Sequence[Word]
    excepted: Sequence[Word]
    assumptions: Sequence[Word]


class _Line(NamedTuple):
    number: int
    text: str


def read_rules(text: str) -> list[Statement]:
    """Raises one `InputError` for the first rules that cannot be read, or if there are none."""
    found: dict[str, Statement] = {}
    errors: list[Diagnostic] = []
    for lines in _paragraphs(text):
        if len(errors) >= MAX_ERRORS:
            doubt = "" if found else ", and no rule so far: is this a file of rules?"
            message = f"reading stops here, after {len(errors)} errors{doubt}"
            raise InputError(*errors, error(message, Position(lines[0].number)))
        try:
            statement = _Parser(lines).statement()
        except InputError as fault:
            errors += fault.diagnostics
            continue
        if (first := found.setdefault(statement.name, statement)) is not statement:
            message = f"line {first.position.line} already has the rule {statement.name!r}"
            errors.append(error(message, statement.position))
    if errors or not found:
        raise InputError(*errors or [error("there is no rule in this file")])
    return list(found.values())


def _paragraphs(text: str) -> Iterator[list[_Line]]:
    """A rule goes on in lines that are indented further or begin a clause, or after its name."""
    lines: list[_Line] = []
    for number, whole in enumerate(text.split("\n"), 1):
        content = _CONTENT.match(whole)
        if not (line := content[0].rstrip() if content else ""):
            continue
        if lines:
            clause = line.split()[0].lower() in _CLAUSES and not _NAME.match(line)
            if not (clause or _depth(line) > _depth(lines[0].text) or lines[-1].text[-1] == ":"):
                yield lines
                lines = []
        lines.append(_Line(number, line))
    if lines:
        yield lines


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _words(line: _Line, start: int) -> Iterator[Word]:
    """All that follows `when` on its line is one word: a condition, in the models' notation."""
    text = line.text.removesuffix(".")
    for token in _TOKEN.finditer(text, start):
        position = Position(line.number, token.start() + 1)
        if token["quoted"]:
            yield Word(collapse(token[0][1:-1]), position, quoted=True)
        elif token[0] in '"“”':
            raise InputError.at("this quotation mark is never closed", position)
        else:
            yield Word(token[0], position)
        if token[0].lower() == "when":
            if condition := text[token.end() :].strip():
                yield Word(condition, Position(line.number, len(text) - len(condition) + 1))
            else:
                raise InputError.at("a condition must follow 'when', on the same line", position)
            return


class _Parser:
    def __init__(self, lines: Sequence[_Line]) -> None:
        first, *rest = lines
        named = _NAME.match(first.text)
        start = named.end() if named else 0
        self.name = collapse(named[1]) if named else ""
        self.text = collapse(" ".join([first.text[start:], *(line.text for line in rest)]))
        self.position = Position(first.number, _depth(first.text) + 1)
        self.end = Position(lines[-1].number, len(lines[-1].text) + 1)
        self.words = [*_words(first, start), *(word for line in rest for word in _words(line, 0))]
        self.at = 0
        self._lines = {line.number: line.text.removesuffix(".") for line in lines}

    def statement(self) -> Statement:
        other: Sequence[Selector] = ()
        agency = None
        opening = self._take("every", "each", "no")
        subject = self._class()
        if opening == "no":
            self._expect("occurs", "may occur")
            pattern = Pattern.NEVER
        elif (verb := self._expect(*_ORDERS, *_COUNTS, "and")) in _COUNTS:
            pattern = _COUNTS[verb]
            if opening and pattern is Pattern.MUST:
                message = f"one task of a class is enough for 'must occur'; leave out {opening!r}"
                raise InputError.at(message, self.words[0].position)
        elif verb in _ORDERS:
            pattern, other = _ORDERS[verb], self._class()
            agency = _AGENCIES[self._expect(*_AGENCIES)] if self._take("by") else None
        else:
            pattern, other = Pattern.APART, self._class()
            if self._expect(*_APART, *_DONE) in _DONE:
                agency = _AGENCIES[self._expect(*_AGENCIES)]
        text = self.text.removesuffix(".")
        demand = (pattern, subject, other, agency)
        return Statement(self.name or text, text, self.position, *demand, *self._clauses())

    def _clauses(self) -> tuple[list[Word], list[Word], list[Word]]:
        clauses: dict[str, list[Word]] = {"in": [], "except in": [], "when": []}
        while self.at < len(self.words):
            self._take(",")
            clause = self._expect(*clauses)
            if clause == "when":
                clauses[clause].append(self.words[self.at])
                self.at += 1
                continue
            clauses[clause].append(self._name("a procedure or a file"))
            while not self._ahead(*(f", {each}" for each in _CLAUSES)) and self._take(
                ", and", ", or", ",", "and", "or"
            ):
                clauses[clause].append(self._name("a procedure or a file"))
        return clauses["in"], clauses["except in"], clauses["when"]

    def _class(self) -> list[Selector]:
        selectors = [self._selector()]
        while self._take("or"):
            selectors.append(self._selector())
        return selectors

    def _selector(self) -> Selector:
        stops = (*_FINISHING, "with")
        name = self._name("a class, an action or a label in quotes", *stops)
        finishes, outcome = self._outcome()
        kind = self._name("a kind of task", *stops) if self._take("of kind") else None
        compares = self._ahead(*_COMPARING)
        agent = self._name("an agent", *stops) if not compares and self._take("by") else None
        anything = str(name).lower() in ("task", "tasks")
        if not (finishes or outcome):
            finishes, outcome = self._outcome()
        return Selector(None if anything else name, kind, agent, name.position, finishes, outcome)

    def _outcome(self) -> tuple[bool, Word | None]:
        """Whether `that finishes` comes next, and any condition after `with`, as it is written."""
        finishes = bool(self._take(*_FINISHING))
        if not self._take("with"):
            return finishes, None
        if self.at == len(self.words) or self._ends_condition():
            raise self._refusal("a condition")
        line, start = position = self.words[self.at].position
        text, depth = self._lines[line], 0
        while self.at < len(self.words) and (word := self.words[self.at]).position.line == line:
            if not depth and self._ends_condition():
                text = text[: word.position.column - 1]
                break
            depth += (
                0
                if word.quoted
                else sum(map(word.text.count, "([")) - sum(map(word.text.count, ")]"))
            )
            self.at += 1
        return finishes, Word(text[start - 1 :].strip(), position)

    def _ends_condition(self) -> bool:
        """Whether the rule goes on here. A condition has its own `and`, `or`, `in` and `is`."""
        following = self.words[self.at + 1 : self.at + 3]
        if self._ahead("and", "or"):
            is_article = following[1:] and str(following[0]).lower() in _ARTICLES
            return bool(following and following[0].quoted) or bool(
                is_article and following[1].text[:1] not in "=<>!"
            )
        if self._ahead("in"):
            return not following or following[0].quoted or following[0].text[0] not in "(["
        verbs = (*_ORDERS, *_COUNTS, *_APART, *_DONE, "occurs", "may occur")
        return bool(self._ahead(*verbs, "by", "of kind", "except in", "when", ","))

    def _name(self, what: str, *stops: str) -> Word:
        """A text in quotes, or all the words up to a keyword, without their article."""
        first = self.at
        while self.at < len(self.words) and not self._ahead(*_KEYWORDS, *stops):
            self.at += 1
            if self.words[self.at - 1].quoted:
                break
        words = self.words[first : self.at]
        if words[1:] and str(words[0]).lower() in _ARTICLES:
            del words[0]
        if not words or not words[-1].text:
            raise self._refusal(what)
        if words[1:] and words[-1].quoted:
            self.at -= 1
            del words[-1]
        return words[0]._replace(text=" ".join(word.text for word in words))

    def _ahead(self, *phrases: str) -> str:
        """The first of the phrases that comes next, in any letter case, or ""."""
        coming = " ".join(map(str, self.words[self.at : self.at + 5])).lower() + " "
        return next((phrase for phrase in phrases if coming.startswith(phrase + " ")), "")

    def _take(self, *phrases: str) -> str:
        phrase = self._ahead(*phrases)
        self.at += len(phrase.split())
        return phrase

    def _expect(self, *phrases: str) -> str:
        if phrase := self._take(*phrases):
            return phrase
        coming = [str(word).lower() for word in self.words[self.at : self.at + 5]]

        def likeness(phrase: str) -> float:
            written = " ".join(coming[: len(phrase.split())])
            return similarity(phrase, written)

        nearest = max(phrases, key=likeness)
        plain = [phrase for phrase in phrases if phrase not in _SYNONYMS]
        likely = [nearest] if likeness(nearest) > 0.8 else plain
        raise self._refusal(" or ".join(map(repr, likely)))

    def _refusal(self, wanted: str) -> InputError:
        rest = self.words[self.at : self.at + 3]
        found = repr(" ".join(map(str, rest))) if rest else "the end of the rule"
        message = f"expected {wanted}, not {found}"
        if self._ahead("in", "of"):
            message += f"; a name with the word {rest[0].text!r} needs quotes"
        return InputError.at(message, rest[0].position if rest else self.end)
