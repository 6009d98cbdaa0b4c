"""What every report uses to become text or JSON."""

from collections.abc import Iterable, Sequence

Json = dict[str, object]


def indent(lines: Iterable[object], depth: int = 1) -> str:
    """The text of some things, one below another, indented."""
    return "\n".join("  " * depth + line for each in lines for line in str(each).splitlines())


def place(file: str, line: int) -> str:
    """A file with its line, if that is known."""
    return f"{file}:{line}" if line else file


def counted(number: int, noun: str) -> str:
    """A number with its noun, in the plural where needed."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def summary_line(noun: str, verdicts: Sequence[str], order: Iterable[str]) -> str:
    """How many things were judged, and how many have each verdict: `3 rules: 1 unknown, ...`."""
    counts = ", ".join(f"{verdicts.count(each)} {each}" for each in order if each in verdicts)
    return ": ".join(filter(None, (counted(len(verdicts), noun), counts)))
