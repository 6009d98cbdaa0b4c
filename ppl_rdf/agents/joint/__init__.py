"""Joint activity: actors that ask and wait for one another, and learn to ask less.

| Module | For |
|---|---|
| `rounds` | Playing a scenario with several actors |
| `actors`, `protocol` | One actor's turn; requests, waits and inquiries |
| `operators` | The actions that stand for a request and for each kind of wait |
| `log` | What happened, as values, text and JSON |
| `learning`, `revisions` | Proposals from traces, and making them in a chart |
"""

from typing import TYPE_CHECKING

from ppl_rdf._util.exports import lazy_exports

if TYPE_CHECKING:
    from ppl_rdf.agents.joint.learning import Proposal, learn
    from ppl_rdf.agents.joint.rounds import play_together
else:
    __getattr__, __dir__ = lazy_exports(__name__)

__all__ = ["Proposal", "learn", "play_together"]
