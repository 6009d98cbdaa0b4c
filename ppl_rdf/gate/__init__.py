"""The merge gate: all that `ppl check` finds, as one list of findings with codes and severities.

collect, lints/   make findings, of the verdicts and of the models' shapes
severities        grades them as `ppl.toml` says
baseline          marks those that are known
report            says whether the gate is passed, in text and JSON; `sarif` and `suites` do so
                  for other tools
"""

from typing import TYPE_CHECKING

from ppl_rdf._util.exports import lazy_exports

if TYPE_CHECKING:
    from ppl_rdf.gate.codes import CODES, Code
    from ppl_rdf.gate.findings import GateFinding
    from ppl_rdf.gate.report import GateReport
else:
    __getattr__, __dir__ = lazy_exports(__name__)

__all__ = ["CODES", "Code", "GateFinding", "GateReport"]
