"""Suggestions for a misspelt name."""

from collections.abc import Iterable


def similarity(one: str, other: str) -> float:
    """How alike two texts are, from 0 to 1."""
    from difflib import SequenceMatcher

    return SequenceMatcher(None, one, other).ratio()


def nearest(name: str, known: Iterable[str], most: int = 5, cutoff: float = 0.6) -> list[str]:
    """The known names that are most like a name, in any case, and then those that contain it."""
    from difflib import get_close_matches

    spellings = {candidate.casefold(): candidate for candidate in sorted(known)}
    wanted = name.casefold()
    near = get_close_matches(wanted, spellings, most, cutoff)
    near += [spelling for spelling in spellings if wanted in spelling and spelling not in near]
    return [spellings[spelling] for spelling in near[:most]]


def did_you_mean(suggestions: Iterable[str]) -> str:
    """The end of a message that offers the suggestions, or nothing if there are none."""
    listed = " or ".join(suggestions)
    return f"; did you mean {listed}?" if listed else ""
