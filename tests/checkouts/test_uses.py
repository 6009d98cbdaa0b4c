"""`uses` against a direct reading of the XML of real Camunda and SpiffWorkflow repositories."""

import builtins
import dis
import re
import warnings
from collections import defaultdict
from types import CodeType

import pytest
from lxml import etree

import ppl_rdf

REPOSITORIES = ["camunda-8-examples", "sample-process-models", "showroom-customer-onboarding"]
SPACES = {
    "b": "http://www.omg.org/spec/BPMN/20100524/MODEL",
    "c": "http://camunda.org/schema/1.0/bpmn",
    "z": "http://camunda.org/schema/zeebe/1.0",
    "s": "http://spiffworkflow.org/bpmn/schema/1.0/core",
}
NAMES = {
    "call": "//@calledElement | //z:calledElement/@processId",
    "topic": "//@c:topic | //z:taskDefinition/@type | //z:executionListener/@type"
    " | //s:serviceTaskOperator/@id",
    "class": "//@c:class | //c:*/@class",
    "form": "//@c:formKey | //z:formDefinition/@* | //s:property[contains(@name, 'Schema')]/@value",
    "decision": "//@c:decisionRef | //s:calledDecisionId/text() | //*/@decisionId",
    "input": "//z:input/@target | //z:header/@key | //z:property/@name | //c:in/@target"
    " | //c:inputParameter/@name | //c:property/@name | //s:parameter[@value != '']/@id",
    "variable": "//@c:resultVariable | //*/@resultVariable | //z:output/@target | //c:out/@target"
    " | //c:in/@source | //c:outputParameter/@name | //@inputElement | //@outputCollection"
    " | //z:header[@key = 'resultVariable']/@value | //b:subProcess/*/*/z:input/@target"
    " | //s:messageVariable/text() | //s:variableName/text() | //b:inputDataItem/@name"
    " | //b:outputDataItem/@name | //b:loopDataInputRef/text() | //b:loopDataOutputRef/text()",
}
BEANS = "//@c:delegateExpression | //@c:expression | //c:*/@delegateExpression | //c:*/@expression"
TESTS = "//b:conditionExpression | //b:condition | //b:completionCondition | //b:loopCondition"
TESTS += " | //b:loopCardinality"
PYTHON = "//b:script | //s:preScript | //s:postScript | //s:messagePayload"
KEYWORDS = {"true", "false", "null", "and", "or", "not", "if", "then", "else", "execution", "empty"}


def steps_of(found, root):
    """The ids of the steps that a part of a file belongs to; "" for a process as a whole."""
    element = found if isinstance(found, etree._Element) else found.getparent()
    for each in (element, *element.iterancestors()):
        tag = etree.QName(each)
        if tag.namespace != SPACES["b"]:
            continue
        if tag.localname == "message":
            users = root.xpath("//*[@messageRef = $id]", id=each.get("id"))
            return [step for user in users for step in steps_of(user, root)]
        if tag.localname in ("sequenceFlow", "process"):
            return [each.get("sourceRef", "")]
        if re.search("([tT]ask|Event|Gateway|[sS]ubProcess|callActivity)$", tag.localname):
            return [each.get("id")]
    return []


def python_names(source):
    """The global names in the byte code of a script, less those that it only calls."""
    try:
        with warnings.catch_warnings(action="ignore"):
            pending = [compile(source.strip(), "script", "exec")]
    except SyntaxError:
        return set()
    names = set()
    for code in pending:
        pending += [each for each in code.co_consts if isinstance(each, CodeType)]
        for op in dis.get_instructions(code):
            if op.opname.endswith(("_NAME", "_GLOBAL")) and op.opname != "IMPORT_NAME":
                name, is_read = op.argval, op.opname.startswith("LOAD")
                named = re.search(rf"(?<![\w.])(?<!import ){name}\b(?!\s*\()", source)
                if named and not (is_read and hasattr(builtins, name)):
                    names.add(name)
    return names


def expression_names(text):
    code = text[1:] if text.startswith("=") else " ".join(re.findall(r"[$#]\{(.*?)\}", text, re.S))
    code = re.sub(r'"(?:[^"\\]|\\.)*"|\'[^\']*\'|\w+ \w+\(|\w+\s*[(:]', " ", code)
    return set(re.findall(r"(?<![\w.])[A-Za-z_]\w*", code)) - KEYWORDS


def direct_reading(root):
    """Each kind and name in a file, with the part of the file that has it."""

    def select(path):
        return root.xpath(path, namespaces=SPACES)

    for kind, path in NAMES.items():
        for found in select(path):
            yield kind, found.strip().split(".")[0] if kind == "variable" else found.strip(), found
    for kind in ("message", "signal", "error"):
        for reference in select(f"//b:process//@{kind}Ref"):
            for named in select(f"//b:{kind}[@id = '{reference}']"):
                names = [named.get("errorCode"), named.get("name")]
                for name in filter(None, names if any(names) else [reference]):
                    yield kind, " ".join(name.split()), reference
    for found in select(BEANS):
        bean, method = re.match(r"[$#]\{(\w+)(\.\w+\()?", found).groups("")
        yield from (("class", name, found) for name in {bean, bean + method[:-1]} - KEYWORDS)
        yield from (("variable", name, found) for name in expression_names(found) - {bean})
    yield from variables(select, is_python=bool(select("//s:*")))


def variables(select, is_python):
    unmarked = f"({TESTS})[not(contains(., '{{') or starts-with(normalize-space(), '='))]"
    for found in select(f"{PYTHON} | {TESTS if is_python else unmarked}"):
        yield from (("variable", name, found) for name in python_names(found.text or ""))
    for found in select("//s:parameter/@value"):
        yield from (("variable", name, found) for name in python_names(found))
    marked = "//z:*[not(self::z:header or self::z:property)]/@* | //c:in/@* | //c:inputParameter"
    marked += (
        " | //@c:*[not(contains(local-name(), 'xpression'))] | //b:timeDuration | //b:timeDate"
    )
    for found in select(marked if is_python else f"{marked} | {TESTS}"):
        text = found if isinstance(found, str) else found.text or ""
        yield from (("variable", name, found) for name in expression_names(text.strip()))
    for found in select("//c:script"):
        names = re.findall(r"etVariable\w*\(['\"](\w+)", found.text or "")
        yield from (("variable", name, found) for name in names)


@pytest.mark.parametrize("repository", REPOSITORIES)
def test_each_name_has_the_uses_that_the_xml_gives_it(checkout, repository):
    folder = checkout(repository)
    library = ppl_rdf.load(sorted(folder.rglob("*.bpmn")), root=folder, keep_going=True)
    assert len(library.skipped) <= 4  # which are empty, or have external entities
    expected = defaultdict(set)
    for file in (folder / source.path for source in library.catalog.sources):
        root = etree.parse(file).getroot()
        for kind, name, found in direct_reading(root):
            for step in steps_of(found, root) if name else ():
                expected[kind, name].add((file.relative_to(folder).as_posix(), step))
    assert len(expected) > 40
    wrong = {}
    for (kind, name), places in expected.items():
        direct = [use for use in library.uses(name, kind) if not use.through]
        named = [use for use in direct if kind != "input" or "supplies" in use.how]
        found = {(use.procedure.source, use.step.source_id if use.step else "") for use in named}
        if found != places:
            wrong[kind, name] = {"missed": places - found, "extra": found - places}
    assert wrong == {}
    procedures = library.catalog.procedures.values()
    parts = (part for each in procedures for part in (each, *each.chart.steps))
    whole = {(b.kind, b.name) for part in parts for b in part.bindings if "…" not in b.name}
    assert whole <= expected.keys()
