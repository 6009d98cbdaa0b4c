"""Checking and relations: against Woflan, against bare parsing, and as charts grow."""

import random
import signal
import sys
import tempfile
import time
import warnings
from functools import partial
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import ppl_rdf
from benchmarks.timing import PPL, SHARED, cpu_seconds, options, processes, table
from ppl_rdf._util.gc import relax_gc
from ppl_rdf.behaviour import Analysis

IBM = "FastForward/artifact/benchmark/IBM_SAP_bench/ibm"
WOFLAN_SECONDS = 3  # it is stopped here, which only understates our lead
RANDOM_TREES = 8


def diagram(branches, tasks=3, around="", gateway="parallelGateway", errors=False):
    """BPMN for branches of tasks, `around` which may be a loop or a timed sub-process.

    With `errors`, each branch can go to an error end of its own in place of the join.
    """
    nodes = [f'<startEvent id="s"/><{gateway} id="f"/><{gateway} id="j"/>']
    nodes.append('<endEvent id="e"/>')
    paths = [["s", "f"], ["j", "e"]]
    if around == "loop":
        nodes.append('<exclusiveGateway id="m"/><exclusiveGateway id="x"/>')
        paths = [["s", "m", "f"], ["j", "x", "e"], ["x", "m"]]
    for branch in range(branches):
        names = [f"t{branch}_{number}" for number in range(tasks)]
        nodes += [f'<task id="{name}" name="{name}"/>' for name in names]
        if errors:
            names.append(f"x{branch}")
            nodes.append(f'<exclusiveGateway id="x{branch}"/>')
            nodes.append(f'<endEvent id="e{branch}"><errorEventDefinition/></endEvent>')
            paths.append([f"x{branch}", f"e{branch}"])
        paths.append(["f", *names, "j"])
    body = "".join(nodes) + flows(paths)
    if around == "timer":
        body = (
            f'<startEvent id="a"/><subProcess id="p">{body}</subProcess><endEvent id="z"/>'
            '<boundaryEvent id="b" attachedToRef="p"><timerEventDefinition/></boundaryEvent>'
        ) + flows([["a", "p", "z"], ["b", "z"]])
    return (
        '<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">'
        f'<process id="process">{body}</process></definitions>'
    )


def procedure(branches, branch, around="{}"):
    """SPARK-L for a `parallel:`, with the number of each branch in place of N."""
    body = " ".join(branch.replace("N", str(number)) for number in range(branches))
    return f"{{defprocedure P cue: [do: (go $x)] body: {around.format(f'[parallel: {body}]')}}}"


SHAPES = {
    "plain": diagram,
    "in a loop": partial(diagram, around="loop"),
    "under a boundary timer": partial(diagram, around="timer"),
    "inclusive": partial(diagram, gateway="inclusiveGateway"),
    "each with an error end": partial(diagram, errors=True),
    "each with a select:": partial(procedure, branch="[select: (P $x N) [do: (aN)]]"),
    "each with a try:": partial(procedure, branch="[try: [do: (aN)] [do: (bN)] [] [do: (cN)]]"),
    "all in one try:": partial(
        procedure, branch="[do: (aN) do: (bN)]", around="[try: {} [] [] [do: (mend)]]"
    ),
}


def flows(paths):
    return "".join(
        f'<sequenceFlow id="{source}-{target}" sourceRef="{source}" targetRef="{target}"/>'
        for path in paths
        for source, target in pairwise(path)
    )


def saved(folder, name, text):
    path = folder / f"{name}.{'bpmn' if text.startswith('<') else 'spark'}"
    path.write_text(text)
    return str(path)


def growth(folder):
    rows = []
    for name, shape in SHAPES.items():
        file = saved(folder, "wide", shape(100))
        commands = [[PPL, "check", file], [PPL, "relations", file, "--json"]]
        checking, relating = processes(*commands, rounds=2)
        exact = next(iter(ppl_rdf.load(file).relations())).exact
        rows.append([name, checking.cpu, relating.cpu, exact, "under 1"])
    header = ["branches", "ppl check", "ppl relations", "exact", "target"]
    table("100 branches, whole command (CPU seconds)", header, rows)
    rows = []
    for name, small, large in [
        *((f"100 to 1,000 branches, {name}", s(100), s(1000)) for name, s in SHAPES.items()),
        ("branches ten times as long", diagram(100), diagram(100, 30)),
        ("a chain of 1,000 to 10,000", diagram(1, 1000), diagram(1, 10_000)),
    ]:
        libraries = [ppl_rdf.load(saved(folder, "sized", text)) for text in (small, large)]
        before, after = cpu_seconds(*(library.check for library in libraries), rounds=5)
        rows.append([name, before, after, after / before, "at most 15"])
    table("check on ten times the steps", ["chart", "small", "large", "ratio", "target"], rows)


def corpus():
    relax_gc()  # as in the command
    library = ppl_rdf.load(SHARED / "corpora/bpmn", keep_going=True)
    files = [source.file for source in library.catalog.sources]
    parsing, summarising, checking = cpu_seconds(
        lambda: parse(files),
        lambda: Analysis(library.catalog).summaries(),
        lambda: Analysis(library.catalog).check(),
        rounds=3,
    )
    slowest = max(cpu_seconds(ppl_rdf.load(file).check, rounds=1)[0] for file in files)
    rows = [
        ["summaries, as every conversion writes", summarising, summarising / parsing, "at most 1"],
        ["check", checking, checking / parsing, ""],
        ["check of the slowest file", slowest, "", "under 1 s"],
    ]
    table("The BPMN corpus", ["job", "CPU seconds", "times a bare parse", "target"], rows)


def parse(files):
    for file in files:
        ElementTree.parse(file)


def ibm(files):
    inside = cpu_seconds(lambda: parse(files), lambda: ppl_rdf.load(files).check(), rounds=2)
    bare = "import sys, xml.etree.ElementTree as tree\nfor file in sys.argv[1:]: tree.parse(file)"
    commands = [sys.executable, "-c", bare, *files], [PPL, "check", *files]
    whole = [each.cpu for each in processes(*commands, rounds=1, allowed=(0, 1))]
    rows = [
        [name, parsing, ours, ours / parsing, "at most 10"]
        for name, (parsing, ours) in (("in Python", inside), ("whole command", whole))
    ]
    header = ["how", "ElementTree", "read and check", "ratio", "target"]
    table(f"{len(files):,} IBM nets", header, rows)


def woflan_seconds(net):
    """Woflan's CPU time on a net, or None if it does not find the net sound."""
    from pm4py.algo.analysis.woflan import algorithm as woflan

    signal.signal(signal.SIGALRM, signal.default_int_handler)
    started = time.process_time()
    try:
        signal.setitimer(signal.ITIMER_REAL, WOFLAN_SECONDS)
        sound = woflan.apply(*net, parameters={"print_diagnostics": False})
        signal.setitimer(signal.ITIMER_REAL, 0)
    except KeyboardInterrupt:
        sound = True
    return time.process_time() - started if sound else None


def against_woflan(files):
    import pm4py

    warnings.simplefilter("ignore")
    times = [
        (cpu_seconds(ppl_rdf.load(file).check)[0], theirs)
        for file in files
        if (theirs := woflan_seconds(pm4py.read_pnml(file)))
    ]
    hard = [(ours, theirs) for ours, theirs in times if theirs > 0.1]
    total = sum(theirs for _, theirs in hard) / sum(ours for ours, _ in hard)
    rows = [
        ["the least, on any net", len(times), min(t / o for o, t in times), "at least 1"],
        ["in total, where Woflan takes over 0.1 s", len(hard), total, "at least 100"],
    ]
    table("Sound nets, against pm4py's Woflan", ["speed-up", "nets", "ratio", "target"], rows)


def sound_nets(folder):
    """Workflow nets, which are all that Woflan takes: parallel branches, real models, and
    process trees from pm4py's generator. Nets that spell out every order are left out."""
    import numpy
    import pm4py

    models = [saved(folder, f"branches{count}", diagram(count)) for count in (1, 2, 3, 4, 5)]
    models += sorted((SHARED / "corpora/bpmn/miwg/reference").glob("*.bpmn"))
    for number, library in enumerate(map(ppl_rdf.load, models)):
        if len(library) == 1 and library.check().sound:
            try:
                pieces, losses = library.convert("pnml")
            except ppl_rdf.InputError:  # it has too many orders to spell out
                continue
            if not any("every order" in loss.message for loss in losses):
                (file := folder / f"model{number}.pnml").write_text("".join(pieces))
                yield str(file)
    random.seed(0)
    numpy.random.seed(0)
    for number in range(RANDOM_TREES):
        file = str(folder / f"tree{number}.pnml")
        pm4py.write_pnml(*pm4py.convert_to_petri_net(pm4py.generate_process_tree()), file)
        yield file


def main():
    checkouts = options(__doc__).parse_args().checkouts
    files = sorted(map(str, (checkouts / IBM).glob("lib_*/pnml/*.pnml"))) if checkouts else []
    with tempfile.TemporaryDirectory() as folder:
        growth(Path(folder))
        corpus()
        if files:
            ibm(files)
        against_woflan(sound_nets(Path(folder)))


if __name__ == "__main__":
    main()
