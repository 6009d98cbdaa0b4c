"""Joint activity: actors that ask and wait for one another, and learn to ask less.

| Module | For |
|---|---|
| `rounds` | Playing a scenario with several actors |
| `actors`, `protocol` | One actor's turn; requests, waits and inquiries |
| `operators` | The actions that stand for a request and for each kind of wait |
| `log` | What happened, as values, text and JSON |
| `learning`, `revisions` | Proposals from traces, and making them in a chart |
"""
