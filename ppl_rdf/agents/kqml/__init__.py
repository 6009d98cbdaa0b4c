"""Answering other agents in KQML, by the draft specification of 1993.

| Module | For |
|---|---|
| `answering` | The agent: one message in, one out |
| `messages` | KQML's syntax |
| `sentences`, `patterns`, `names` | Content in KIF and SPARQL: answers, queries and names |
| `task_language` | Content in the Task Description Language |
| `timeout` | Stopping a query at its deadline |
"""

from typing import TYPE_CHECKING

from ppl_rdf._util.exports import lazy_exports

if TYPE_CHECKING:
    from ppl_rdf.agents.kqml.answering import Agent
else:
    __getattr__, __dir__ = lazy_exports(__name__)

__all__ = ["Agent"]
