"""Coordination: what it adds to converting and checking, and how a joint run grows."""

import shutil
import tempfile
from functools import partial
from pathlib import Path

import ppl_rdf
from benchmarks.timing import SHARED, cpu_seconds, options, table
from ppl_rdf.agents.joint.learning import learn
from ppl_rdf.agents.joint.rounds import play_together
from ppl_rdf.behaviour import Analysis
from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.soundness.coordination import coordination_faults
from ppl_rdf.behaviour.waits import wait_kinds
from ppl_rdf.graph.writer.export import export
from ppl_rdf.runs.scenario import Scenario

MOVERS = Path(__file__).parent.parent / "examples" / "movers"
TEAM = """importall: joint
{{defprocedure Load cue: [do: (load $n)] body: [do: (lift $n)]}}
{{defprocedure Haul cue: [do: (haul)] body: [forin: $n [{boxes}]
  [seq: [do: (request "Ann" ["load" $n])] [do: (await "Ann" ["load" $n])]]]}}
{{defprocedure Help cue: [do: (help)] body: [forin: $n [{boxes}]
  [do: (await_request "Hal" ["load" $n])]]}}
"""


def shares():
    catalog = ppl_rdf.load(SHARED / "corpora" / "bpmn", keep_going=True).catalog
    calls = CallSummaries(catalog)
    spaces = [calls.search(game).space for game in calls.joint_games(catalog.procedures)]
    kinds, exported, faults, checked = cpu_seconds(
        lambda: [wait_kinds(catalog, each) for each in catalog.procedures.values()],
        lambda: export(catalog),
        lambda: [list(coordination_faults(space)) for space in spaces],
        lambda: Analysis(catalog).check(),
        rounds=3,
    )
    rows = [
        ("kinds of wait, in making the graph", kinds, exported, f"{kinds / exported:.1%}"),
        ("coordination faults, in checking", faults, checked, f"{faults / checked:.1%}"),
    ]
    table("On the BPMN corpus", ["Part", "CPU s", "The whole, CPU s", "Share"], rows)


def growth(folder):
    shutil.copy(MOVERS / "joint.spark", folder)
    job = Scenario(actors={"Hal": Scenario(goals=["(haul)"]), "Ann": Scenario(goals=["(help)"])})
    rows = []
    for count in (100, 400, 1600):
        (folder / "team.spark").write_text(TEAM.format(boxes=" ".join(map(str, range(count)))))
        catalog = ppl_rdf.load(folder).catalog
        playing = partial(play_together, catalog, job)
        ran, learnt = cpu_seconds(playing, partial(learn, catalog, playing().traces), rounds=2)
        rows.append((count, 1000 * ran / count, 1000 * learnt / count))
    table("Two actors", ["Requests", "Running, ms each", "Learning, ms each"], rows)


def main():
    options(__doc__).parse_args()
    shares()
    with tempfile.TemporaryDirectory() as folder:
        growth(Path(folder))


if __name__ == "__main__":
    main()
