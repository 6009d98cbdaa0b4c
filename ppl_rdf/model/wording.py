"""Joining conditions into larger ones, each with a wording of bounded length.

Joined conditions share their parts, so they can be far larger as text than as trees. Parts in the
paper's prefix notation are joined in it; any others are joined in words.
"""

from collections.abc import Sequence

from ppl_rdf.model.conditions import And, Condition, Not, Or, condition_text

MAX_WORDING = 1000
ELIDED = "…"


def negation(condition: Condition) -> Condition:
    text = condition_text(condition)
    return Not(condition, text=f"(not {text})" if _is_prefix(text) else f"not ({text})")


def conjunction(parts: Sequence[Condition]) -> Condition:
    return parts[0] if len(parts) == 1 else And(tuple(parts), text=_join("and", parts))


def disjunction(parts: Sequence[Condition]) -> Condition:
    return parts[0] if len(parts) == 1 else Or(tuple(parts), text=_join("or", parts))


def _join(word: str, parts: Sequence[Condition]) -> str:
    if not parts:
        return "(True)" if word == "and" else "(False)"
    texts = [condition_text(part) for part in parts]
    prefix = all(map(_is_prefix, texts))
    if not prefix:
        texts = [
            f"({text})" if isinstance(part, And | Or) and not _is_prefix(text) else text
            for part, text in zip(parts, texts, strict=True)
        ]
    kept: list[str] = []
    room = MAX_WORDING
    for text in reversed(texts):  # the last test passed says most about a way
        room -= len(text) + len(word)
        if room < 0:
            kept.append(ELIDED)
            break
        kept.append(text)
    kept.reverse()
    return f"({word} {' '.join(kept)})" if prefix else f" {word} ".join(kept)


def _is_prefix(text: str) -> bool:
    """Whether a text is one bracketed form, and not `(a) and (b)`."""
    return text[:1] == "(" and text[-1] == ")" and ") and " not in text and ") or " not in text
