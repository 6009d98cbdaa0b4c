"""Every trip of the bus network under each model, through the planning service, beside Dijkstra."""

import heapq
import time
from itertools import pairwise, permutations
from statistics import fmean

from benchmarks.timing import options, table
from examples.transit import trip
from ppl_rdf.planning import service


def dijkstra(network, origin, ride, crossing, boarding):
    """The least cost from a stop to each other, over pairs of a stop and the last line ridden."""
    hops = [(one, other, "") for one, other in network.crossings]
    hops += [(*hop, line) for line, stops in network.lines.items() for hop in pairwise(stops)]
    queue, settled, least = [(0, origin, "")], set(), {}
    while queue:
        cost, stop, last = heapq.heappop(queue)
        if (stop, last) not in settled:
            settled.add((stop, last))
            least.setdefault(stop, cost)
            for start, end, line in hops:
                if start == stop:
                    price = ride + boarding * (line != last) if line else crossing
                    heapq.heappush(queue, (cost + price, end, line or last))
    return least


def main():
    options(__doc__).parse_args()
    network = trip.read_network(trip.HERE / "network.txt")
    shortest = {stop: dijkstra(network, stop, 1, 1, 0) for stop in network.stops}
    cheapest = {stop: dijkstra(network, stop, 10, 2, 5) for stop in network.stops}
    pairs = list(permutations(network.stops, 2))
    rows = []
    for model in trip.MODELS:
        started, made = time.process_time(), service.PLANNER.groundings_made
        trips = {pair: trip.plan_trip(service.answer, network, model, *pair) for pair in pairs}
        rows.append(
            (
                model,
                fmean(each.states for each in trips.values()),
                fmean(each.transitions for each in trips.values()),
                1000 * (time.process_time() - started) / len(pairs),
                fmean(each.cost for each in trips.values()),
                sum(each.cost != cheapest[a][b] for (a, b), each in trips.items()),
                fmean(len(each.moves) for each in trips.values()),
                sum(len(each.moves) != shortest[a][b] for (a, b), each in trips.items()),
                service.PLANNER.groundings_made - made,
            )
        )
    header = ["Model", "States", "Transitions", "CPU ms", "Cost", "Dearer than Dijkstra's"]
    header += ["Moves", "Longer than Dijkstra's", "Groundings"]
    table(f"Means over {len(pairs):,} bus trips", header, rows)


if __name__ == "__main__":
    main()
