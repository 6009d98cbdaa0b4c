"""The changes between two versions and their effects, as text, JSON, Markdown and a picture."""

import re
from collections.abc import Sequence
from dataclasses import asdict, field
from itertools import groupby

from ppl_rdf._util.frozen import value
from ppl_rdf.behaviour.report_format import Json, counted, indent, place
from ppl_rdf.diff.change import Change
from ppl_rdf.diff.comparison import compare
from ppl_rdf.diff.effects import Side, effects, rule_effects, rule_texts
from ppl_rdf.model.catalog import Catalog


@value()
class Review:
    """The `changes` from one version to another, and their `effects` on behaviour.

    An effect's kind is `verdict`, `task`, `rule`, or `unknown` where effects may be missing.
    """

    changes: Sequence[Change]
    effects: Sequence[Change]
    old: Catalog = field(repr=False)
    new: Catalog = field(repr=False)

    @property
    def differs(self) -> bool:
        """Whether the models or their rules changed."""
        return bool(self.changes or self.effects)

    def __str__(self) -> str:
        effects = ["Effects on behaviour:", indent(self.effects)] if self.effects else []
        return "\n".join([*map(str, self.changes), *effects])

    def to_json(self) -> Json:
        return {
            "changes": [_to_json(each) for each in self.changes],
            "effects": [_to_json(each) for each in self.effects],
        }

    def to_markdown(self) -> str:
        """A comment for a pull request. All that comes from the models is in code spans."""
        if not self.differs:
            return "No model changed, apart from layout.\n"
        blocks = [f"### {counted(len(self.changes), 'change')} to the models"]
        for (file, procedure), group in groupby(self.changes, lambda c: (c.file, c.procedure)):
            blocks.append(" in ".join(_code(each) for each in (procedure, file) if each))
            blocks.append("\n".join(f"- {_code(c.text)}{_line(c)}" for c in group))
        blocks.append("### Effects on behaviour")
        items = (
            f"- {_code(': '.join(filter(None, (each.procedure, each.text))))}"
            f" ({_code(place(each.file, each.line))})"
            for each in self.effects
        )
        blocks.append(
            "\n".join(items) or "No verdict changed, and no task became dead or optional."
        )
        return "\n\n".join(filter(None, blocks)) + "\n"

    def draw(self, to: str = "svg") -> bytes:
        """Both versions of each diagram that changed, with the changes marked: `svg` or `png`."""
        from ppl_rdf.diff.picture import draw_changes

        return draw_changes(self.old, self.new, self.changes, to)


def review(old: Side, new: Side, values: bool, budget: int) -> Review:
    """What changed from one version to another, and what that does."""
    found: list[Change] = []
    if changes := compare(old.catalog, new.catalog, values=values):
        found += effects(old, new, budget)
    elif [*rule_texts(old).values()] != [*rule_texts(new).values()]:
        found += (each for each in rule_effects(old, new, budget) if each.kind != "unknown")
    return Review(changes, found, old.catalog, new.catalog)


def _to_json(change: Change) -> Json:
    return asdict(change) | {"elements": list(change.elements)}


def _line(change: Change) -> str:
    return f" (line {change.line})" if change.line else ""


def _code(text: str) -> str:
    """A code span (CommonMark, 6.1): there no text is markup, a link, a mention or an emoji."""
    line = " ".join(text.split())
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`"
