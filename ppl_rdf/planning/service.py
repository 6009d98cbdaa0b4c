"""Planning as a service: JSON in, JSON out, and groundings kept from one request to the next."""

import json
from functools import lru_cache

from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.io import Input
from ppl_rdf.model.sources import Source
from ppl_rdf.planning.fragment import checked_instance
from ppl_rdf.planning.planner import DEFAULT_BUDGET, Planner, read_source

_FIELDS = {
    "domain": ("PDDL text", (str,)),
    "problem": ("PDDL text", (str,)),
    "bound": ("a number", (int, float, type(None))),
    "budget": ("a whole number", (int, type(None))),
}

PLANNER = Planner()


def answer(request: bytes) -> bytes:
    """What `ppl plan --json` prints, for a JSON object with the texts `domain` and `problem`.

    It may also hold a `bound`, and a `budget` no greater than the default. Raises `InputError`.
    """
    try:
        fields = json.loads(request)
    except (ValueError, RecursionError) as fault:
        raise InputError.at(f"the request is not JSON: {fault}") from None
    if not isinstance(fields, dict):
        raise InputError.at("the request must be a JSON object with a domain and a problem")
    if unknown := sorted(fields.keys() - _FIELDS.keys()):
        raise InputError.at(f"{unknown[0]!r} is not one of the fields: {', '.join(_FIELDS)}")
    for name, (meaning, types) in _FIELDS.items():
        if type(fields.get(name)) not in types:
            raise InputError.at(f"{name!r} must be {meaning}")
    budget = DEFAULT_BUDGET if fields.get("budget") is None else fields["budget"]
    if budget > DEFAULT_BUDGET:
        raise InputError.at(f"the budget may be at most {DEFAULT_BUDGET:,} states")
    instance = checked_instance(_domain(fields["domain"]), _source("problem", fields["problem"]))
    return PLANNER.solve(instance, bound=fields.get("bound"), budget=budget).to_json().encode()


@lru_cache(maxsize=8)
def _domain(text: str) -> Source:
    return _source("domain", text)


def _source(name: str, text: str) -> Source:
    return read_source(Input(name, text.encode(errors="replace")), name)
