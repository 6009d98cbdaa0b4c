"""What changed in decisions: their logic, their tables' columns and rows, and what they require."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from ppl_rdf.diff.correspondence import Correspondence
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.decisions import (
    Column,
    DataItem,
    Decision,
    DecisionKind,
    DecisionRef,
    DecisionTable,
    Dialect,
    Expression,
    HitPolicy,
    Row,
)

_NOUNS = {
    DecisionKind.DECISION: "decision",
    DecisionKind.KNOWLEDGE: "business knowledge",
    DecisionKind.INPUT: "input",
    DecisionKind.SERVICE: "decision service",
}
_UNORDERED = (HitPolicy.UNIQUE, HitPolicy.ANY)


class DecisionChange(NamedTuple):
    """The fields of a `Change`, whose `procedure` is here a decision."""

    kind: str
    text: str
    decision: str
    file: str
    line: int


class _Remark(NamedTuple):
    kind: str
    text: str
    line: int = 0


def decision_changes(old: Catalog, new: Catalog) -> Iterator[DecisionChange]:
    """All that changed in the decisions of two libraries."""
    pairing = Correspondence(old.decisions.values(), new.decisions.values())
    pairing.by(lambda d: (d.kind, d.ref)).by(lambda d: (d.kind, d.source, d.name))
    pairing.by(lambda d: (d.kind, d.id)).by(lambda d: (d.kind, d.name))
    for kind, catalog, some in (("removed", old, pairing.removed), ("added", new, pairing.added)):
        for each in some:
            text, file = f'{kind} {_NOUNS[each.kind]} "{each.name}"', catalog.by_path[each.source]
            yield DecisionChange(kind, text, "", file.place, each.position.line)
    for before, after in sorted(pairing.pairs, key=lambda p: (p[1].source, p[1].position)):
        remarks = [*_differences(_traits(before, old), _traits(after, new))]
        if isinstance(before.logic, DecisionTable) and isinstance(after.logic, DecisionTable):
            remarks += _table_changes(before.logic, after.logic)
        for kind, text, line in remarks:
            source = old.by_path[before.source] if kind == "removed" else new.by_path[after.source]
            yield DecisionChange(kind, text, after.name, source.place, line or after.position.line)


def _differences(
    before: Mapping[str, str], after: Mapping[str, str], subject: str = "", line: int = 0
) -> Iterator[_Remark]:
    for name in (name for name in after if name in before and before[name] != after[name]):
        text = f"{subject}{name} changed from {before[name] or 'none'} to {after[name] or 'none'}"
        yield _Remark("renamed" if name == "name" else "decision", text, line)


def _traits(decision: Decision, catalog: Catalog) -> dict[str, str]:
    required = (catalog.decisions[DecisionRef(decision.source, r)].name for r in decision.requires)
    logic = decision.logic
    traits = {
        "name": f'"{decision.name}"',
        "variable": _item(decision.variable),
        "parameters": ", ".join(map(_item, decision.parameters)),
        "requirements": ", ".join(sorted([*required, *decision.imports])),
        "documentation": decision.comment,
        "logic": "a table" if isinstance(logic, DecisionTable) else _text(logic),
        "sharing of outputs": "by name" if decision.shares_outputs else "",
    }
    if decision.kind is DecisionKind.DECISION:  # tasks call it by this
        traits["id"] = decision.id
    if isinstance(logic, DecisionTable):
        traits["hit policy"] = f"{logic.hit_policy} {logic.aggregation or ''}".strip()
    return traits


def _item(item: DataItem) -> str:
    parts = f"<{', '.join(map(_item, item.parts))}>" if item.parts else ""
    allowed = f" in ({item.allowed})" if item.allowed else ""
    return ": ".join(filter(None, (item.name, f"{item.type}{parts}{allowed}".strip())))


def _text(expression: Expression | None) -> str:
    if expression is None or expression.text in ("", "-"):
        return ""
    is_plain = expression.dialect in (Dialect.FEEL, Dialect.BOXED)
    return expression.text if is_plain else f"{expression.text} (in {expression.dialect})"


def _heading(column: Column, *, is_input: bool) -> str:
    own = column.expression.text if is_input and column.expression else column.item.name
    return own or column.label or "result"


def _table_changes(old: DecisionTable, new: DecisionTable) -> Iterator[_Remark]:
    """Cells are compared by the column that they are in, wherever that has moved."""
    headings: list[str] = []
    places: list[tuple[int | None, int | None]] = []  # of each column, among all a row's cells
    for side, is_input in (("input", True), ("output", False)):
        before, after = (
            [*enumerate(t.inputs)] if is_input else [*enumerate(t.outputs, len(t.inputs))]
            for t in (old, new)
        )
        columns = Correspondence(before, after)
        columns.by(lambda c: _heading(c[1], is_input=is_input), unique=False)  # noqa: B023
        columns.by(lambda c: c[1].label).by(lambda _: True, unique=False)
        for (first, was), (second, now) in sorted(columns.pairs, key=lambda pair: pair[1][0]):
            headings.append(_heading(now, is_input=is_input))
            places.append((first, second))
            traits = (_column_traits(column, is_input=is_input) for column in (was, now))
            yield from _differences(next(traits), next(traits), f"{side} {headings[-1]}: ")
        for kind, some in (("removed", columns.removed), ("added", columns.added)):
            for place, column in some:
                headings.append(_heading(column, is_input=is_input))
                places.append((place, None) if kind == "removed" else (None, place))
                yield _Remark("decision", f"{kind} {side} {headings[-1]}")
        order = [was[0] for was, _ in sorted(columns.pairs, key=lambda pair: pair[1][0])]
        is_ranked = new.hit_policy in (HitPolicy.PRIORITY, HitPolicy.OUTPUT_ORDER)
        if is_ranked and not is_input and order != sorted(order):
            yield _Remark("order", "outputs are now ranked in another order")
    yield from _row_changes(
        _lines(old.rows, [first for first, _ in places]),
        _lines(new.rows, [second for _, second in places]),
        headings,
        # Only Python's tables let the first of two overlapping rows win under these policies.
        ordered=new.hit_policy not in _UNORDERED
        or any(cell.dialect == Dialect.PYTHON for row in new.rows for cell in row.outputs),
    )


def _column_traits(column: Column, *, is_input: bool) -> dict[str, str]:
    expression = "expression" if is_input else "default"
    return {"label": column.label, "type": _item(column.item), expression: _text(column.expression)}


class _Line(NamedTuple):
    """A row, with its number and its cells in the columns of both versions."""

    number: int
    cells: tuple[str, ...]
    row: Row


def _lines(rows: Sequence[Row], places: Sequence[int | None]) -> list[_Line]:
    lines = []
    for number, row in enumerate(rows, 1):
        cells = (*row.tests, *row.outputs)
        texts = tuple("-" if at is None else _text(cells[at]) or "-" for at in places)
        lines.append(_Line(number, texts, row))
    return lines


def _row_changes(
    old: Sequence[_Line], new: Sequence[_Line], headings: Sequence[str], *, ordered: bool
) -> Iterator[_Remark]:
    rows = Correspondence(old, new).by(lambda line: line.cells, unique=False)
    rows.by(lambda line: line.row.source_id)
    rows.by(lambda line: line.row.tests).by(lambda line: line.row.outputs)
    rows.by(lambda line: line.number)
    for kind, some in (("removed", rows.removed), ("added", rows.added)):
        for number, cells, row in some:
            said = (f"{h} {cell}" for h, cell in zip(headings, cells, strict=True) if cell != "-")
            yield _Remark(kind, f"{kind} row {number}: {'; '.join(said)}", row.position.line)
    pairs = sorted(rows.pairs, key=lambda pair: pair[1].number)
    for was, now in pairs:
        subject, line = f"row {now.number}: ", now.row.position.line
        for heading, first, second in zip(headings, was.cells, now.cells, strict=True):
            yield from _differences({heading: first}, {heading: second}, subject, line)
        comments = ({"annotation": each.row.comment} for each in (was, now))
        yield from _differences(next(comments), next(comments), subject, line)
    numbers = [was.number for was, _ in pairs]
    if ordered and numbers != sorted(numbers):
        blocks = SequenceMatcher(None, sorted(numbers), numbers, False).get_matching_blocks()
        still = {at for _, start, size in blocks for at in range(start, start + size)}
        for was, now in (pair for at, pair in enumerate(pairs) if at not in still):
            text = f"row {was.number} moved, and is now row {now.number}"
            yield _Remark("order", text, now.row.position.line)
