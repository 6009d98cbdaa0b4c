"""Small models that are hard on pages."""

from xml.sax.saxutils import quoteattr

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
