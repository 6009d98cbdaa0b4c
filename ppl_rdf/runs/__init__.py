"""Executing procedures, replaying event logs, and the traces that both leave.

| To | Start at |
|---|---|
| Run step by step | `executor`; `outside` has what Python actions take and return |
| Run a scenario file | `scenario` reads it, and `playing` plays it |
| Replay a log | `logs` reads it, and `replay` follows it |
| See what happened | `trace` has the values, and `trace_text` puts them in words |
| Save and open traces | `writing` and `reading`, by `schema`; `trace_linker` ties one to a model |
| Change a paused run | `instructions` |

Behind the executor are `engine`, which moves tokens, and `logic`, which evaluates conditions.
`step_names` says what scenarios and logs may call a step.
"""

from typing import TYPE_CHECKING

from ppl_rdf._util.exports import lazy_exports

if TYPE_CHECKING:
    from ppl_rdf.runs.executor import Executor
    from ppl_rdf.runs.outside import Action, Call, Result
    from ppl_rdf.runs.playing import play
    from ppl_rdf.runs.reading import read_trace, read_traces
    from ppl_rdf.runs.scenario import Scenario, read_scenario
    from ppl_rdf.runs.trace import Status, Trace
    from ppl_rdf.runs.writing import save_traces
else:
    __getattr__, __dir__ = lazy_exports(__name__)

__all__ = [
    "Action",
    "Call",
    "Executor",
    "Result",
    "Scenario",
    "Status",
    "Trace",
    "play",
    "read_scenario",
    "read_trace",
    "read_traces",
    "save_traces",
]
