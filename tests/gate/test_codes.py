import re

from ppl_rdf.behaviour.data.warnings import WarningKind
from ppl_rdf.behaviour.soundness.kinds import ProblemKind
from ppl_rdf.behaviour.soundness.table_report import TableProblemKind
from ppl_rdf.gate import CODES
from ppl_rdf.gate.lints import LINTS
from tests.external import ROOT


def test_the_manual_has_each_code_under_its_severity():
    page = (ROOT / "docs/findings.md").read_text(encoding="utf-8")
    headings = {"Errors": "error", "Warnings": "warning", "Notes": "note", "Style": None}
    listed = [
        (code, headings[section.partition("\n")[0]])
        for section in page.split("\n## ")
        for code in re.findall(r"^\| `([a-z-]+)` \| \S", section, re.M)
    ]
    assert listed == [(name, code.severity) for name, code in CODES.items()]


def test_each_kind_that_a_check_can_find_has_a_code():
    tables = (f"table-{kind}" for kind in TableProblemKind)
    sources = (file.read_text(encoding="utf-8") for file in (ROOT / "ppl_rdf").rglob("*.py"))
    remarks = {code for text in sources for code in re.findall(r'\bcode="([a-z-]+)"', text)}
    assert {*ProblemKind, *WarningKind, *tables, *LINTS, *remarks} <= CODES.keys()


def test_no_lint_fails_a_check_unless_it_is_asked_to():
    assert {CODES[code].severity for code in LINTS} == {"warning", None}
