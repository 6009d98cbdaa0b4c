"""Questions of which processes call or use a thing, by the name that it has in the models."""

import re
from collections.abc import Iterator

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.dialog.answer import MOST_CITED, Answer, Evidence, MisreadError, listing
from ppl_rdf.dialog.answers.atlas import Atlas
from ppl_rdf.model.names import fold
from ppl_rdf.search.uses import KINDS, UsesReport

_SYNONYMS = {
    "job type": "topic",
    "worker": "topic",
    "delegate": "class",
    "bean": "class",
    "process": "call",
    "procedure": "call",
}
_KIND = "|".join((*KINDS, *_SYNONYMS))
_NAMED = lazy_pattern(
    rf"(?:the )?(?:({_KIND}) )?[\"“'‘`]?(.+?)[\"”'’`]?(?: ({_KIND}))?", re.IGNORECASE | re.DOTALL
)


def answers(atlas: Atlas, phrase: str) -> Iterator[Answer]:
    """A server answers questions too, so the values in the sources are not searched."""
    if not (named := _NAMED.fullmatch(phrase.strip())):
        raise MisreadError("The question names nothing.")
    before, name, after = named.groups("")
    kind = (before or after).lower()
    whole = re.sub(r"(?i)^the ", "", phrase)
    found = _look_up(atlas, phrase, None) or _look_up(atlas, whole, None)
    found = found or _look_up(atlas, name, _SYNONYMS.get(kind, kind) or None)
    understood = f"Which processes use “{found.name}”?"
    if not found:
        procedures = atlas.catalog.procedures.values()
        if not any(fold(name) in (fold(each.name), fold(each.id)) for each in procedures):
            hint = f" Did you mean “{found.near[0]}”?" if found.near else ""
            raise MisreadError(f"Nothing in the models is named “{name}”.{hint}")
        return iter([Answer(f"No process calls “{name}”.", understood=understood)])
    spots = [atlas.spot(use.procedure, use.step.id if use.step else "") for use in found]
    direct = dict.fromkeys(s.whole for s, use in zip(spots, found, strict=True) if not use.through)
    others = dict.fromkeys(spot.whole for spot in spots if spot.whole not in direct)
    text = f"“{found.name}” is used by {listing(direct)}"
    if others:
        text += f", and through calls or messages by {listing(others)}"
    evidence = [Evidence(str(use), spot) for spot, use in zip(spots, found, strict=True)]
    return iter([Answer(f"{text}.", None, spots, evidence[:MOST_CITED], understood)])


def _look_up(atlas: Atlas, name: str, kind: str | None) -> UsesReport:
    """The uses of a name, or else of one that differs from it only in letter case."""
    found = atlas.use_index.uses(name, kind, values=False)
    alike = next((each for each in found.near if fold(each) == fold(name)), None)
    return atlas.use_index.uses(alike, kind, values=False) if alike else found
