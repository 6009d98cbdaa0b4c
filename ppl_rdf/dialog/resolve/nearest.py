"""What comes nearest to a phrase that fits no step, to be offered in its place."""

from collections.abc import Sequence

from ppl_rdf.dialog.answer import StepRef
from ppl_rdf.dialog.answers.atlas import Atlas
from ppl_rdf.dialog.parse.lexicon import LIGHT
from ppl_rdf.dialog.resolve.topics import Within
from ppl_rdf.model.steps import Gateway, Scope, Task

_NO_TASK = 0.7  # an event is often named after a task, and is asked about less


def nearest_steps(
    atlas: Atlas, phrase: str, within: Within = None, most: int = 3
) -> Sequence[StepRef]:
    """The steps that have most of a phrase's words, best first. It may be a whole question."""
    ranked = sorted(
        (
            match
            for match in atlas.index.match(phrase, within, optional=LIGHT)
            if match.step and not isinstance(match.step, Gateway)
        ),
        key=lambda match: -match.score * (1 if isinstance(match.step, Task | Scope) else _NO_TASK),
    )
    found: dict[str, StepRef] = {}
    for match in ranked:
        spot = atlas.spot(match.procedure, match.step.id if match.step else "")
        found.setdefault(spot.label, spot)
    return list(found.values())[:most]
