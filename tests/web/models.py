"""Small models that are hard on pages."""

import shutil
from xml.sax.saxutils import quoteattr

from tests.external import ROOT

MARKUP = """</script><img src=x onerror="alert(1)"> & 'so' {{ 7*7 }} ]]> <!-- \\"""
AWKWARD = [
    "Approve/reject",
    "Ready?",
    "50% #1 +2",
    "Größe 検査",
    ".NET",
    "index.php",
    "long " * 80,
]


def chain(name, labels, comment=""):
    """A BPMN process of tasks in a row."""
    tasks = "".join(f'<task id="t{n}" name={quoteattr(each)}/>' for n, each in enumerate(labels))
    flows = "".join(
        f'<sequenceFlow id="f{n}" sourceRef="t{n - 1}" targetRef="t{n}"/>'
        for n in range(1, len(labels))
    )
    documentation = f"<documentation>{comment.replace('&', '&amp;').replace('<', '&lt;')}"
    return _process(name, f"{documentation.replace(']]>', ']]&gt;')}</documentation>{tasks}{flows}")


def _process(name, content):
    return (
        '<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">'
        f'<process id="p" name={quoteattr(name)}>{content}</process></definitions>'
    )


DEADLOCK = _process(
    "Stuck",
    '<startEvent id="start"/><task id="ask" name="Ask"/><exclusiveGateway id="split"/>'
    '<task id="a" name="Accept"/><task id="b" name="Reject"/><parallelGateway id="join"/>'
    '<task id="file" name="File"/>'
    + "".join(
        f'<sequenceFlow id="{a}-{b}" sourceRef="{a}" targetRef="{b}"/>'
        for path in ("start ask split a join file", "split b join")
        for a, b in zip(path.split(), path.split()[1:], strict=False)
    ),
)


def write_hard_models(folder):
    (folder / "ontology").mkdir(parents=True)
    (folder / "markup.bpmn").write_text(chain(MARKUP, [MARKUP], MARKUP), encoding="utf-8")
    (folder / "ontology/a b.bpmn").write_text(chain("Awkward", AWKWARD), encoding="utf-8")
    (folder / "stuck.bpmn").write_text(DEADLOCK)
    (folder / "case.spark").write_text(
        "{defprocedure Go cue: [do: (go)] body: [do: (Go)]}"
        "{defprocedure go cue: [do: (Go)] body: []}"
    )
    return folder


DOCUMENTED = _process(
    "Take a return",
    '<startEvent id="start"/><userTask id="prüfen" name="Inspect parcel"><documentation>'
    + "Open the box and look at every side of it. " * 12
    + "Photograph any tampering. "
    + "Then close it again. " * 12
    + '</documentation></userTask><exclusiveGateway id="whole" name="Seal unbroken?"/>'
    '<subProcess id="shelve" name="Restocking"><task id="label" name="Label"/></subProcess>'
    '<endEvent id="end"/>'
    + "".join(
        f'<sequenceFlow id="{a}-{b}" sourceRef="{a}" targetRef="{b}"/>'
        for path in ("start prüfen whole shelve end", "whole end")
        for a, b in zip(path.split(), path.split()[1:], strict=False)
    ),
)
RULES = """
Checked first: every "Transfer Money" is preceded by "Check Invoice" in "paying.bpmn"
Approved first: every "Choose Supplier" is preceded by "Approve Order" in "ordering.bpmn"
"""


def write_project(folder):
    """The hard models and some examples, with a decision, a SKOS scheme and rules."""
    models, examples = write_hard_models(folder / "models"), ROOT / "examples"
    (models / "returns.bpmn").write_text(DOCUMENTED, encoding="utf-8")
    for path in ("models/purchase.spark", "models/invoice.bpmn", "compliance/models/approver.dmn"):
        shutil.copy(examples / path, models)
    shutil.copy(examples / "compliance/models/orders.bpmn", models / "limits.bpmn")
    shutil.copytree(examples / "shop", models / "shop")
    shutil.copytree(examples / "purchasing/models", models, dirs_exist_ok=True)
    for path in ("map.tsv", "ontology/scheme.ttl"):
        shutil.copy(examples / "purchasing" / path, folder)
    (folder / "policy.rules").write_text(RULES)
    settings = {"ontology": "scheme.ttl", "map": "map.tsv", "rules": "policy.rules"}
    lines = [
        'sources = ["models"]',
        'root = "models"',
        *(f'{key} = "{file}"' for key, file in settings.items()),
    ]
    (folder / "ppl.toml").write_text("\n".join(lines))
    return folder
