"""Small models and rule files, written in a line."""

from itertools import pairwise

import ppl_rdf
from ppl_rdf.behaviour.verdicts import BUDGET


def judge(folder, model, *rules, budget=BUDGET):
    (folder / "test.rules").write_text("\n".join(rules), encoding="utf-8")
    library = model if isinstance(model, ppl_rdf.Library) else ppl_rdf.load(model)
    return library.check_rules(folder / "test.rules", budget=budget)


def verdicts(folder, model, *rules):
    return [result.verdict for result in judge(folder, model, *rules).results]


def spark(folder, *bodies, declared=""):
    """A file of procedures P0, P1 and so on, for the actions p0, p1 and so on."""
    texts = (f"{{defprocedure P{n} cue: [do: (p{n})] body: {b}}}" for n, b in enumerate(bodies))
    (folder / "model.spark").write_text("\n".join([declared, *texts]))
    return folder / "model.spark"


def process(name, tasks, start="", more=""):
    """A sequence of tasks: `pay`, `pay@Lane`, `pay@Lane/kim,lee`, or the call `>name`."""
    ids, lanes, nodes = (
        [f"{name}_start"],
        {},
        [f'<startEvent id="{name}_start">{start}</startEvent>'],
    )
    for text in tasks.split():
        task, _, who = text.partition("@")
        lane, _, performers = who.partition("/")
        ids.append(f"{name}_{task.lstrip('>')}")
        lanes.setdefault(lane, []).append(f"<flowNodeRef>{ids[-1]}</flowNodeRef>")
        owners = "".join(f'<performer name="{each}"/>' for each in performers.split(",") if each)
        nodes.append(
            f'<callActivity id="{ids[-1]}" calledElement="{task[1:]}"/>'
            if task.startswith(">")
            else f'<task id="{ids[-1]}" name="{task}">{owners}</task>'
        )
    nodes += [
        f'<sequenceFlow id="{a}-{b}" sourceRef="{a}" targetRef="{b}"/>' for a, b in pairwise(ids)
    ]
    held = "".join(f'<lane name="{n}">{"".join(refs)}</lane>' for n, refs in lanes.items() if n)
    return name, f'<process id="{name}"><laneSet>{held}</laneSet>{"".join(nodes)}{more}</process>'


def diagram(folder, *processes, flows=()):
    """A file with a pool for each process, and a message for each flow, as `a_ask b_hear`."""
    pools = [f'<participant id="{n}_pool" name="Pool {n}" processRef="{n}"/>' for n, _ in processes]
    pools += [
        f'<messageFlow id="m{n}" sourceRef="{one}" targetRef="{other}"/>'
        for n, (one, other) in enumerate(map(str.split, flows))
    ]
    (folder / "model.bpmn").write_text(
        '<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">'
        f'<collaboration id="all">{"".join(pools)}</collaboration>'
        f"{''.join(text for _, text in processes)}</definitions>"
    )
    return folder / "model.bpmn"
