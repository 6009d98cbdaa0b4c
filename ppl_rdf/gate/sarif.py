"""The gate's report as a log in SARIF 2.1.0 (OASIS), which code scanning shows on pull requests."""

from __future__ import annotations

import os
import re
from collections import Counter
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from ppl_rdf import __version__
from ppl_rdf.behaviour.report_format import Json
from ppl_rdf.gate.codes import CODES
from ppl_rdf.gate.findings import GateFinding, path_from

if TYPE_CHECKING:
    from ppl_rdf.gate.report import GateReport

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_MOST_STEPS = 1000


def sarif(report: GateReport) -> Json:
    """One run, with a result for each finding that the baseline lacks.

    Known findings are left out, since not every reader of SARIF honours a suppression.
    """
    new = [each for each in report.findings if not each.known]
    index = {code: n for n, code in enumerate(sorted({each.code for each in new}))}
    seen: Counter[str] = Counter()
    results = []
    for finding in new:
        identity = _fingerprint(finding)
        seen[identity] += 1
        results.append(_result(finding, index[finding.code], f"{identity}:{seen[identity]}"))
    driver = {"name": "ppl", "semanticVersion": __version__, "rules": [*map(_rule, index)]}
    run = {"tool": {"driver": driver}, "results": results}
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(name: str) -> Json:
    severity, summary = CODES[name]
    said = {"text": f"{summary}."}
    return {
        "id": name,
        "shortDescription": said,
        "fullDescription": said,
        "help": {"text": f"{summary}. See {name} in docs/findings.md of ppl-rdf."},
        "defaultConfiguration": {"level": severity.value} if severity else {"enabled": False},
    }


def _result(finding: GateFinding, rule: int, fingerprint: str) -> Json:
    result: Json = {
        "ruleId": finding.code,
        "ruleIndex": rule,
        "level": finding.severity.value,
        "message": _message("\n".join([finding.message, *finding.details])),
        "locations": [_location(finding.file, finding.line)] if finding.file else [],
        "partialFingerprints": {"pplIdentity/v1": fingerprint},
    }
    steps = [
        _location(each.file, each.step.position.line)
        | {"message": _message(f"{each.step} {each.remark}".rstrip())}
        for each in finding.run[-_MOST_STEPS:]
    ]
    flow = {"threadFlows": [{"locations": [{"location": each} for each in steps]}]}
    return result | ({"codeFlows": [flow]} if steps else {})


def _message(text: str) -> Json:
    """Braces would be a placeholder (section 3.11.5), and `[a](b)` in a label a link (3.11.6)."""
    text = text.replace("{", "{{").replace("}", "}}")
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text) if "](" in text else text}


def _location(file: str, line: int) -> Json:
    absolute = Path(os.path.abspath(file))
    if absolute.is_relative_to(here := Path.cwd()):
        uri = quote(os.fsencode(absolute.relative_to(here).as_posix()))
    else:
        uri = absolute.as_uri()
    place = {"artifactLocation": {"uri": uri}, "region": {"startLine": line or 1}}
    return {"physicalLocation": place}


def _fingerprint(finding: GateFinding) -> str:
    parts = (path_from(".", finding.file), finding.code, finding.owner, *finding.elements)
    return blake2b("\0".join(parts).encode(errors="replace"), digest_size=16).hexdigest()
