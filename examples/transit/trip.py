"""Plans a bus trip by asking `ppl serve --plan`. It needs only the standard library."""

import argparse
import json
import sys
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.request import Request, urlopen

HERE = Path(__file__).parent
MODELS = ("basic", "cost", "pruned")
RIDE, CROSSING, BOARDING = 10, 2, 5


class TripError(Exception):
    pass


class Network(NamedTuple):
    stops: list[str]
    lines: dict[str, list[str]]
    crossings: list[tuple[str, str]]


class Move(NamedTuple):
    """A ride on a line to its next stop or, with no line, a crossing of the road."""

    line: str | None
    start: str
    end: str


class Trip(NamedTuple):
    moves: list[Move]
    states: int
    transitions: int

    @property
    def cost(self):
        lines = [move.line for move in self.moves if move.line]
        boardings = sum(last != line for last, line in pairwise([None, *lines]))
        return RIDE * len(lines) + CROSSING * (len(self.moves) - len(lines)) + BOARDING * boardings


def read_network(path):
    lines, crossings = {}, []
    for number, text in enumerate(Path(path).read_text("utf-8-sig").splitlines(), 1):
        title, _, rest = text.partition("#")[0].partition(":")
        stops = [" ".join(stop.split()) for stop in rest.split(",") if stop.strip()]
        match title.split(), stops:
            case [], []:
                pass
            case ["line", *name], [_, _, *_] if name and " ".join(name) not in lines:
                lines[" ".join(name)] = stops
            case ["crossing"], [one, other]:
                crossings += [(one, other), (other, one)]
            case _:
                forms = "'line NEW-NAME: STOP, STOP, ...' or 'crossing: STOP, STOP'"
                raise TripError(f"{path}:{number}: expected {forms}")
    stops = dict.fromkeys(stop for each in (*lines.values(), *crossings) for stop in each)
    return Network(list(stops), lines, crossings)


def problem(network, model, origin, destination):
    """The PDDL problem, in which stops and lines are numbered: `s0`, `l0`."""
    ids = {stop: f"s{number}" for number, stop in enumerate(network.stops)}
    for stop in (origin, destination):
        if stop not in ids:
            raise TripError(f"no stop is named {stop!r}")
    facts = [f"(facing {ids[one]} {ids[other]})" for one, other in network.crossings]
    for number, stops in enumerate(network.lines.values()):
        facts += [f"(next l{number} {ids[one]} {ids[other]})" for one, other in pairwise(stops)]
    lines = " ".join(f"l{number}" for number in range(len(network.lines)))
    return f"""(define (problem trip) (:domain transit)
      (:objects {" ".join(ids.values())} - stop {lines} - line)
      (:init (at {ids[origin]}) {" ".join(facts)})
      (:goal (at {ids[destination]}))
      {"(:metric minimize (total-cost))" if model == "cost" else ""})"""


def plan_trip(ask, network, model, origin, destination):
    """The best trip under a model. `ask` takes a request's bytes to the service's answer."""
    request = {
        "domain": (HERE / f"{model}.pddl").read_text("utf-8"),
        "problem": problem(network, model, origin, destination),
    }
    answer = json.loads(ask(json.dumps(request).encode()))
    if answer["verdict"] != "solved":
        raise TripError(f"a trip from {origin} to {destination} is {answer['verdict']}")
    moves = []
    for step in answer["steps"]:
        *line, start, end = (int(name[1:]) for name in step.strip("()").split()[1:])
        name = list(network.lines)[line[0]] if line else None
        moves.append(Move(name, network.stops[start], network.stops[end]))
    return Trip(moves, answer["states"], answer["transitions"])


def service(server):
    def ask(body):
        request = Request(f"{server.rstrip('/')}/plan", body, {"Content-Type": "application/json"})
        try:
            with urlopen(request, timeout=60) as response:
                return response.read()
        except HTTPError as fault:
            raise TripError(f"{server} answered {fault.code}: {fault.read().decode()}") from None
        except OSError as fault:
            raise TripError(f"cannot reach {server}; is `ppl serve --plan` on? {fault}") from None

    return ask


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("origin")
    parser.add_argument("destination")
    parser.add_argument("--model", choices=MODELS, default="cost")
    parser.add_argument("--network", default=HERE / "network.txt")
    parser.add_argument("--server", default="http://127.0.0.1:8000")
    options = parser.parse_args(argv)
    try:
        network, ask = read_network(options.network), service(options.server)
        trip = plan_trip(ask, network, options.model, options.origin, options.destination)
    except (TripError, OSError, ValueError) as fault:
        sys.exit(str(fault))
    for line, start, end in trip.moves:
        print(f"{f'Line {line}' if line else 'Cross'}: {start} to {end}")
    print(f"{len(trip.moves)} moves, cost {trip.cost}")


if __name__ == "__main__":
    main()
