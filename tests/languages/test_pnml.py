import pytest

import ppl_rdf
from ppl_rdf.behaviour.relations import Relation
from ppl_rdf.languages import pnml
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.io import Input
from ppl_rdf.model.steps import Task
from tests.behaviour.generators import random_chart
from tests.behaviour.oracle import TooBigError, World
from tests.external import ROOT, module


def net(paths, marked="i", extra="", final=""):
    """PNML for paths such as "i A o". Capitals are transitions."""
    chains = [path.split() for path in paths.split(";")]
    marking = "<initialMarking><text>1</text></initialMarking>"
    nodes = [
        f'<transition id="{node}"/>'
        if node.isupper()
        else f'<place id="{node}">{marking * (node in marked)}</place>'
        for node in dict.fromkeys(node for chain in chains for node in chain)
    ]
    arcs = [
        f'<arc source="{c[n]}" target="{c[n + 1]}"/>' for c in chains for n in range(len(c) - 1)
    ]
    ends = "".join(f'<place idref="{place}"><text>1</text></place>' for place in final)
    page = "\n".join(["<page>", *nodes, *arcs, extra, "</page>"])
    ending = f"<finalmarkings><marking>{ends}</marking></finalmarkings>"
    return f'<pnml><net id="n">{page}{ending}</net></pnml>'


def load(text):
    return ppl_rdf.load(pnml.read(Input("net.pnml", text.encode())))


@pytest.mark.parametrize(
    ("text", "problems"),
    [
        # The token on p must wait for whichever of C and D gets its other token.
        (net("i S p C o; S q A r C; q B s D o; p D"), set()),
        (net("i S p A o; S q B u"), set()),
        (net("i S p A o; S q B u", final="ou"), set()),
        (net("i A o; i B u", final="o"), {"deadlock"}),
        (net("i A o; i B u", final="ou"), {"deadlock"}),
        (net("i S p A o; S q B o"), {"lack-of-synchronisation"}),
        (net("i A o; B o"), {"lack-of-synchronisation"}),
        (net("i A p B q C p"), {"livelock"}),
        (net("i A o", marked=""), set()),
        # B has no output, so it can leave the net empty.
        (net("i A o; i B", final="o"), {"deadlock"}),
        (net("i S o; S u; i B", final="ou"), {"deadlock"}),
        (net("i S p A o; S q B", final="o"), set()),
        (net("i A o; i B"), set()),
        (net("i A", extra='<place id="o"><initialMarking><text/></initialMarking></place>'), set()),
        (net("i A; o", extra='<arc source="A" target="o"><inscription/></arc>', final="o"), set()),
    ],
)
def test_verdicts(text, problems):
    (result,) = load(text).check().results
    assert {problem.kind for problem in result.problems} - {"dead-step"} == problems


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ('<arc source="i" target="o"/>', "does not join a place and a transition"),
        ('<arc source="i" target="nowhere"/>', "does not join"),
        ('<arc source="i" target="A"/>', "takes several tokens"),
        ('<arc source="o" target="A"><arctype><text>reset</text></arctype></arc>', "'reset'"),
        ('<arc source="o" target="A" type="inhibitor"/>', "'inhibitor'"),
        ('<place id="x"><capacity><value>2</value></capacity></place>', "capacity"),
        ('<place id="A"/>', "used twice"),
        ('<place id="x"><initialMarking><text>-1</text></initialMarking></place>', "not a number"),
        ('<place id="x"><hlinitialMarking/></place>', "coloured"),
    ],
)
def test_refusals(extra, message):
    with pytest.raises(InputError, match=f"^[37]: error: .*{message}"):
        load(net("i A o", extra=extra))


def test_references_between_pages():
    page = '<page><referencePlace id="r" ref="o"/><transition id="B"/>'
    page += '<arc source="r" target="B"/></page>'
    assert load(net("i A o", extra=page)).relations()["net"].holds("A", Relation.REQUIRES, "B")


def traces(procedure, length=4):
    """Each run's labels up to a length, with whether it can stop there, and not stuck."""
    world = World([procedure], limit=400)
    labels = {(procedure.id, s.id): s.label for s in procedure.chart.steps if isinstance(s, Task)}
    found, pending = set(), [((), world.start)]
    for trace, state in pending:
        if (trace, state) not in found and len(trace) <= length:
            found.add((trace, state))
            for (step, _), target in world.edges[state]:
                pending.append(((*trace, labels[step]) if step in labels else trace, target))
    stops = {trace for trace, state in found if world.ending(state) in ("success", "failure")}
    return {trace for trace, _ in found}, stops


def test_writing_keeps_the_runs_of_random_charts():
    compared = 0
    for seed in range(70):
        catalog = random_chart(seed)
        (procedure,) = catalog.procedures.values()
        try:
            if World([procedure], limit=60).problems() - {"deadlock"}:
                continue
            for text in pnml.write(catalog).files.values():
                (again,) = load(text).catalog.procedures.values()
                assert traces(again) == traces(procedure), seed
                compared += 1
        except TooBigError:
            continue
    assert compared > 30


def test_what_a_net_cannot_hold_is_reported():
    output = pnml.write(ppl_rdf.load(ROOT / "examples/models/purchase.spark").catalog)
    assert "conditions, data" in output.diagnostics[0].message


@pytest.mark.filterwarnings("ignore")
def test_pm4py_reads_ours_and_we_read_its(tmp_path):
    pm4py = module("pm4py")
    tree = pm4py.parse_process_tree("->('a', +('b', X('c', tau)), *('d', 'e'))")
    pm4py.write_pnml(*pm4py.convert_to_petri_net(tree), str(tmp_path / "theirs.pnml"))
    library = ppl_rdf.load(tmp_path / "theirs.pnml")
    (found,) = library.relations()
    occurs = {task.label: found.occurs(task) == "always" for task in found.tasks}
    assert occurs == {"a": True, "b": True, "c": False, "d": True, "e": False}
    (tmp_path / "ours.pnml").write_text(library.serialize("pnml"))
    ours = pm4py.read_pnml(str(tmp_path / "ours.pnml"))
    assert pm4py.check_soundness(*ours)[0]
    footprints = pm4py.discover_footprints(*ours)
    assert footprints["parallel"] >= {("b", "c")} and footprints["activities"] == set("abcde")
