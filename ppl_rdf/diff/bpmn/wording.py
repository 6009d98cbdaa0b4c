"""Words for settings and for how they changed. What is not known to be a name is a value."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.diff.bpmn.elements import Part, mention
from ppl_rdf.diff.bpmn.settings import Setting, Value, default_of, is_engine
from ppl_rdf.diff.change import listing
from ppl_rdf.diff.correspondence import Correspondence
from ppl_rdf.languages.bpmn.reader.privacy import (
    ELIDED,
    public_name,
    visible_text,
    without_arguments,
)
from ppl_rdf.languages.bpmn.reader.variables import copied_path

_ASSIGNMENTS = "assignee candidateGroups candidateUsers"
_CODE = "class delegateExpression event eventType"
# The attributes that hold names: under "" those of BPMN's elements, and then of engines' elements.
_NAMING = {
    tag: frozenset(names.split())
    for tag, names in {
        "": f"{_ASSIGNMENTS} {_CODE} id name default calledElement errorCode escalationCode"
        " language scriptFormat ordering eventGatewayType associationDirection processType"
        " topic type formKey formRef decisionRef resultVariable elementVariable"
        " mapDecisionResult calledElementBinding decisionRefBinding executionPlatform"
        " executionPlatformVersion",
        "taskDefinition": "type",
        "executionListener": f"{_CODE} type",
        "taskListener": f"{_CODE} type",
        "assignmentDefinition": _ASSIGNMENTS,
        "calledElement": "processId bindingType",
        "calledDecision": "decisionId resultVariable bindingType",
        "formDefinition": "formId formKey externalReference bindingType",
        "loopCharacteristics": "inputElement outputCollection",
        "script": "resultVariable scriptFormat",
        "serviceTaskOperator": "id resultVariable",
        "header": "key",
        **dict.fromkeys(("input", "output"), "target"),
        **dict.fromkeys(("in", "out"), "source target variables"),
        **dict.fromkeys(("inputParameter", "outputParameter", "field", "property"), "name"),
        **dict.fromkeys(("formField", "formProperty", "parameter"), "id type"),
    }.items()
}
# These name a variable if they only copy one.
_COPYING = frozenset(
    {"source", "sourceExpression", "correlationKey", "inputCollection", "outputElement"}
    | {"collection"}
)
_SWITCHES = frozenset({"retries", "propagateAllChildVariables", "propagateAllParentVariables"})
_SWITCH = lazy_pattern(r"true|false|\d{1,3}")
_FORM_FILES = ("formJsonSchemaFilename", "formUiSchemaFilename")
_CONDITIONS = frozenset(
    {"conditionExpression", "condition", "loopCondition"}
    | {"completionCondition", "activationCondition"}
)
_TIMES = frozenset({"timeDate", "timeDuration", "timeCycle", "loopCardinality"})
_NAMING_TEXTS = frozenset({"connectorId", "calledDecisionId", "messageVariable"})
_KEYS = ("target", "key", "name", "metaKey", "id")  # what tells an element from others of its tag
_UNORDERED = frozenset({"header", "property", "signavioMetaData", "BizagiProperty", "metaData"})
_WORDS = {
    "conditionExpression": "condition",
    "default": "default flow",
    "attachedToRef": "host",
    **{f"{each}Ref": each for each in ("message", "signal", "error", "escalation", "process")},
}
_LONGEST = 160
_CONTEXT = 20


class Remark(NamedTuple):
    """One thing that changed in a part."""

    kind: str
    text: str


class Wording(NamedTuple):
    """What puts settings in words, with their `values` or without."""

    prefixes: Mapping[str, str]
    values: bool

    def differences(self, old: Setting, new: Setting, path: str = "") -> Iterator[Remark]:
        """How a setting changed. `path` names it, unless it is a whole part."""
        before, after = dict(old.attributes), dict(new.attributes)
        for name in before | after:
            if (was := before.get(name)) != (now := after.get(name)):
                default = default_of(new.space, name) or None
                was, now = default if was is None else was, default if now is None else now
                said = self._attribute(old, name, was), self._attribute(new, name, now)
                subject = f"{path} {self._name(name)}".lstrip()
                yield Remark(name.rpartition("}")[2], _how(subject, was, now, *said))
        if old.text != new.text:
            how = _how(
                path or "text", old.text or None, new.text or None, *map(self._text, (old, new))
            )
            yield Remark(_WORDS.get(new.tag, new.tag), how)
        yield from self._child_differences(old, new, path)

    def _child_differences(self, old: Setting, new: Setting, path: str) -> Iterator[Remark]:
        if old.children == new.children:
            return
        found = Correspondence([*enumerate(old.children)], [*enumerate(new.children)])
        found.by(lambda c: c[1], unique=False).by(lambda c: _key(c[1]), unique=False)
        found.by(lambda c: _unkeyed(c[1]))
        found.by(lambda c: not (c[1].space and _key(c[1])) and c[1][:2], unique=False)
        pairs = sorted(found.pairs, key=lambda pair: pair[1][0])
        inside = f"{path} " if path and new.space and _key(new) else ""
        for (_, was), (_, now) in pairs:
            if was != now:
                yield from self.differences(was, now, inside + self._heading(now))
        for kind, some in (("removed", found.removed), ("added", found.added)):
            for _, child in some:
                words = f"{inside}{self._heading(child)} {kind}"
                details = self._details(child)
                yield Remark(_WORDS.get(child.tag, child.tag), f"{words}: {details}".rstrip(": "))
        for space, tag in dict.fromkeys(now[:2] for _, (_, now) in pairs):
            places = [at for (at, _), (_, now) in pairs if now[:2] == (space, tag)]
            if space and tag not in _UNORDERED and places != sorted(places):
                name = self._name(f"{{{space}}}{tag}")
                yield Remark("order", f"the order of {inside}{name} elements changed")

    def summary(self, setting: Setting) -> str:
        """The attributes and children of a setting in brief, or "" if it has none."""
        key, words = _key(setting), []
        for name, held in setting.attributes:
            if name != (key[2] if key else "id") and (name != "id" or setting.space):
                if said := self._attribute(setting, name, held):
                    words.append(f"{self._name(name)} {_clipped(said)}")
                elif not setting.space:  # of a vendor's element, its own name is enough
                    words.append(self._name(name))
        for child in setting.children:
            details = self._details(child)
            words.append(self._heading(child) + (f" ({details})" if details else ""))
        return listing(words) if words else ""

    def condition(self, flow: Setting) -> tuple[str, Setting]:
        """The text of a flow's condition, and the flow without it."""
        tests = [child for child in flow.children if child[:2] == ("", "conditionExpression")]
        if not tests or not tests[0].text:
            return "", flow
        others = tuple(child for child in flow.children if child is not tests[0])
        return _clipped(self._text(tests[0]) or ""), flow._replace(children=others)

    def _details(self, setting: Setting) -> str:
        text = _clipped(self._text(setting) or "") if setting.text else ""
        return ", ".join(filter(None, (text, self.summary(setting))))

    def _name(self, qualified: str) -> str:
        space, _, name = qualified.lstrip("{").rpartition("}")
        prefix = self.prefixes.get(space) if space else None
        return f"{prefix}:{name}" if prefix else _WORDS.get(name, name)

    def _heading(self, setting: Setting) -> str:
        name = self._name(f"{{{setting.space}}}{setting.tag}")
        key = _key(setting)
        named = key and (setting.space or key[2] == "name")
        said = self._attribute(setting, key[2], key[3]) if key and named else None
        return f'{name} "{_clipped(said)}"' if said else name

    def _attribute(self, setting: Setting, name: str, held: Value | None) -> str | None:
        """What may be printed of an attribute."""
        if held is None or isinstance(held, Part):
            return None if held is None else mention(held)
        if self.values:
            return held
        space, _, local = name.rpartition("}")
        if (space or setting.space) and not is_engine(space or setting.space):
            return None
        if local in _NAMING.get(setting.tag if setting.space else "", ()):
            return public_name(held)
        if (local in _COPYING and copied_path(held)) or (not setting.space and _is_switch(held)):
            return held
        if local in _SWITCHES and _SWITCH.fullmatch(held):
            return held
        is_form = local == "value" and setting.get("name") in _FORM_FILES
        is_own = not (space or setting.space)
        is_group = setting.tag == "categoryValue"
        is_count = local in ("loopMaximum", "startQuantity", "completionQuantity")
        if is_form or (is_own and (is_group or is_count or local.endswith("Ref"))):
            return public_name(held)
        return None

    def _text(self, setting: Setting) -> str | None:
        """What may be printed of an element's text."""
        text, tag = setting.text, setting.tag
        if isinstance(text, Part):
            return mention(text)
        if self.values:
            return text
        if setting.space:
            return public_name(text) if tag in _NAMING_TEXTS and is_engine(setting.space) else None
        if tag in ("documentation", "text"):
            return f'"{visible_text(text)}"'
        if tag in _TIMES:
            return without_arguments(text)
        return text if tag in _CONDITIONS or tag.endswith(("Ref", "Refs")) else None


def _is_switch(text: str) -> bool:
    return text in ("true", "false")


def _key(setting: Setting) -> tuple[str, str, str, Value] | None:
    name = next((name for name in _KEYS if setting.get(name)), None)
    return (setting.space, setting.tag, name, setting.get(name)) if name else None


def _unkeyed(setting: Setting) -> Setting:
    kept = tuple(each for each in setting.attributes if each[0] not in _KEYS)
    return setting._replace(attributes=kept)


def _how(
    subject: str, was: Value | None, now: Value | None, before: str | None, after: str | None
) -> str:
    """Words for a change of one value. `before` and `after` are what may be printed of it."""
    if was is None or now is None:
        verb, said = ("added", after) if was is None else ("removed", before)
        return f"{subject} {verb}: {_clipped(said)}" if said else f"{subject} {verb}"
    if before is None or after is None or before == after:
        return f"{subject} changed"
    first, second = _one_line(before), _one_line(after)
    if first == second:
        return f"{subject} changed in its spacing"
    if max(len(first), len(second)) > _LONGEST:
        start = max(0, _shared_length(first, second) - _CONTEXT)
        shared = _shared_length(first[start:][::-1], second[start:][::-1])
        cut = max(0, shared - _CONTEXT)
        first, second = (
            ELIDED * bool(start) + each[start : len(each) - cut] + ELIDED * bool(cut)
            for each in (first, second)
        )
    return (
        f"{subject} changed from {_clipped(first) or 'nothing'} to {_clipped(second) or 'nothing'}"
    )


def _shared_length(first: str, second: str) -> int:
    differing = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _clipped(text: str) -> str:
    line = _one_line(text)
    return line if len(line) <= _LONGEST + 2 else line[:_LONGEST] + ELIDED
