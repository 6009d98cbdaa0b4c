"""The assignments of a Python script. Nothing is evaluated."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from ppl_rdf.languages.bpmn.reader.formulas import UNREAD, Script, Statement
from ppl_rdf.languages.bpmn.reader.variables import python_tree

_CALL = re.compile(r"\b(?!(?:if|elif|not|and|or|in|len|abs|int|float)\b)\w+\s*\(|[\])]\s*\(|:=")


@lru_cache(maxsize=1024)
def python_script(code: str) -> Script | None:
    """The assignments of some code. None if it is not Python."""
    if (tree := python_tree(code)) is None:
        return None
    reader = _Reader(code)
    try:
        found = tuple(reader.statements(tree.body, True))
    except (RecursionError, ValueError):  # too deep, or with a number too long to spell
        return Script()
    return Script(found, reader.is_plain and not _CALL.search(code))


class _Reader:
    def __init__(self, code: str) -> None:
        self._lines = code.strip().encode().splitlines()
        self.is_plain = True  # whether the statements so far do nothing but assign to names

    def statements(self, body: Sequence[ast.stmt], certain: bool) -> Iterator[Statement]:
        for each in body:
            match each:
                case ast.Assign(targets, value):
                    for target in targets:
                        yield from self._assigned(target, value, certain)
                case ast.AnnAssign(target, _, ast.expr() as value):
                    yield from self._assigned(target, value, certain)
                case ast.AugAssign(ast.Name(name), operator, value):
                    sign = "+" if isinstance(operator, ast.Add | ast.Sub) else "%"
                    self.is_plain &= isinstance(value, ast.Constant)  # a list changes in place
                    yield Statement(name, f"{name} {sign} ({self._text(value)})", certain)
                case ast.If(test, first, second):
                    for part in first + second:
                        guard = self._text(test) if certain and type(part) is ast.Assign else ""
                        yield from (s._replace(guard=guard) for s in self.statements([part], False))
                case ast.For() | ast.While() | ast.With() | ast.Try() | ast.Match():
                    self.is_plain = False
                    inner = (p for p in ast.walk(each) if isinstance(p, ast.Assign | ast.AugAssign))
                    yield from self.statements(list(inner), False)
                case _:
                    self.is_plain = False

    def _assigned(self, target: ast.expr, value: ast.expr, certain: bool) -> Iterator[Statement]:
        match target:
            case ast.Name(name):
                yield Statement(name, self._text(value), certain)
            case ast.Tuple(parts) | ast.List(parts):
                values = value.elts if isinstance(value, ast.Tuple | ast.List) else []
                for index, part in enumerate(parts):
                    yield from self._assigned(part, (values[index:] or [value])[0], False)
            case ast.Attribute(whole) | ast.Subscript(whole) | ast.Starred(whole):
                self.is_plain = False  # what it changes may have another name too
                yield from self._assigned(whole, value, False)

    def _text(self, value: ast.expr) -> str:
        if isinstance(value, ast.Constant):
            return str(value.value) if isinstance(value.value, bool) else "0"
        if isinstance(value, ast.Dict | ast.List | ast.Tuple | ast.Set | ast.JoinedStr):
            return UNREAD
        if value.lineno != value.end_lineno:
            return ast.unparse(value)
        return self._lines[value.lineno - 1][value.col_offset : value.end_col_offset].decode()
