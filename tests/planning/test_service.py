"""The planning service, and the bus application that uses it."""

import json

import pytest

from benchmarks.transit import dijkstra
from examples.transit import trip
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.planning import Planner, service
from tests.planning.problems import example
from tests.web.serving import serving

NETWORK = trip.read_network(trip.HERE / "network.txt")


@pytest.fixture(autouse=True)
def fresh_planner(monkeypatch):
    monkeypatch.setattr(service, "PLANNER", Planner())


def ask(name="bridge-seed-4", edit=("", ""), **fields):
    domain, problem = (file.read_text() for file in example(name))
    request = {"domain": domain, "problem": problem.replace(*edit), **fields}
    return json.loads(service.answer(json.dumps(request).encode()))


def test_the_answer_has_the_plan():
    answer = ask()
    assert (answer["cost"], answer["optimal"], len(answer["steps"])) == (60, True, 5)
    assert ask(bound=59)["verdict"] == "impossible"
    assert ask(budget=3)["verdict"] == "unknown"
    assert service.PLANNER.groundings_made == 1


def test_a_kept_grounding_is_not_used_for_other_facts():
    assert ask()["cost"] == 60
    assert ask(edit=("(time soldier3) 25", "(time soldier3) 26"))["cost"] == 61
    assert ask(edit=("(= (time-cost) 0)", "(= (time-cost) 7)"))["cost"] == 67
    assert ask(edit=("(:metric minimize (time-cost))", ""))["cost"] == 5


def test_a_kept_grounding_grows_for_a_start_that_reaches_more():
    assert ask(edit=("(at torch south)", ""))["verdict"] == "impossible"
    assert ask()["cost"] == 60
    assert service.PLANNER.groundings_made == 1


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        (b"\xff", "not JSON"),
        (b"[]", "must be a JSON object"),
        (b'{"domain": "x"}', "'problem' must be PDDL text"),
        (b'{"domain": "(", "problem": ""}', "domain:1:1: error"),
        (b'{"domain": "", "problem": "", "engine": "x"}', "'engine' is not one of"),
        (b'{"domain": "", "problem": "", "bound": true}', "'bound' must be a number"),
        (b'{"domain": "", "problem": "", "budget": 99999999}', "at most 2,000,000"),
    ],
)
def test_a_bad_request_is_explained(request_, message):
    with pytest.raises(InputError, match=message):
        service.answer(request_)


def test_the_network_is_as_large_as_the_talks():
    assert (len(NETWORK.stops), len(NETWORK.lines)) == (61, 14)


@pytest.mark.parametrize("model", trip.MODELS)
def test_trips_match_dijkstra_and_ground_once(model):
    """A trip from each stop, and one to each. `benchmarks/transit.py` checks them all."""
    prices = (10, 2, 5) if model == "cost" else (1, 1, 0)
    for number, origin in enumerate(NETWORK.stops):
        destination = NETWORK.stops[(number * 7 + 11) % 61]
        found = trip.plan_trip(service.answer, NETWORK, model, origin, destination)
        least = dijkstra(NETWORK, origin, *prices)[destination]
        assert (found.cost if model == "cost" else len(found.moves)) == least
    assert service.PLANNER.groundings_made == 1


def test_the_client_plans_trips_with_the_real_server(capsys):
    with serving("examples/models/delivery.hddl", "--plan") as server:
        trip.main(["Stop 5", "Stop 53", "--server", server.url])
        least = dijkstra(NETWORK, "Stop 5", 10, 2, 5)["Stop 53"]
        assert capsys.readouterr().out.endswith(f"cost {least}\n")
        with pytest.raises(trip.TripError, match=r"answered 400: .*'domain' must be PDDL text"):
            trip.service(server.url)(b"{}")
