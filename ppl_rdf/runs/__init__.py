"""Executing procedures, replaying event logs, and the traces that both leave.

| Module | For |
|---|---|
| `trace` | What happened, as plain values |
| `executor`, `outside` | Running step by step; Python functions as actions |
| `scenario`, `playing` | Scenario files |
| `writing`, `reading`, `locating` | Traces as RDF; instructions to a paused run |
| `telling` | Traces as text |
| `logs`, `replay` | Event logs |
"""
