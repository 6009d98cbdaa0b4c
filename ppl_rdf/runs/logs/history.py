"""What the rows of an engine's history stand for.

Camunda and Flowable log every element that a token passes, finished or not. Gateways and events
often share their millisecond with a task, and a join has a row for each token, so only tasks count.
"""

import re
from collections.abc import Callable
from functools import cache

from ppl_rdf._util.patterns import lazy_pattern

_NO_TASK = lazy_pattern(
    r"""\w*gateway | \w*(start|end|catch|throw|boundary)event\w* | (boundary|intermediate)\w+
    | \w*subprocess | transaction | multiinstancebody | sequenceflow | process""",
    re.VERBOSE,
)

_CANCELED_STATE = lazy_pattern(r"2([.,]0*)?(e\+?0+)?")  # Camunda 7's, as a spreadsheet may spell it

# For each column that can say so, whether a cell says that its activity was cut short.
CANCELLED: dict[str, Callable[[str], bool]] = {
    "instance_state": lambda cell: bool(_CANCELED_STATE.fullmatch(cell)),
    "canceled": lambda cell: cell in ("true", "t", "1", "yes"),
    "delete_reason": lambda cell: cell not in ("", "completed"),
    "state": lambda cell: cell in ("terminated", "canceled", "cancelled"),
}

_NULLS = frozenset(("", "null", "\\n"))


@cache
def is_task(element_type: str) -> bool:
    """Whether a row of this type is work, and not a gateway, an event or a container."""
    return not _NO_TASK.fullmatch(re.sub(r"[\W_]+", "", element_type.lower()))


def without_null(cell: str) -> str:
    """A cell of a database's export, empty if it spells SQL's null."""
    return "" if (text := cell.strip()).lower() in _NULLS else text
