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
