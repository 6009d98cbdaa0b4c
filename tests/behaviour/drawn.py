"""Small models, written in a line or two."""

from itertools import pairwise

import ppl_rdf

_KINDS = {
    "start": "startEvent",
    "end": "endEvent",
    "xor": "exclusiveGateway",
    "and": "parallelGateway",
    "or": "inclusiveGateway",
}


def process(paths, extra="", name="p"):
    """BPMN for paths such as "start a xor end; xor a". A name's stem gives its kind."""
    chains = [path.split() for path in paths.split(";")]
    nodes = dict.fromkeys(node for chain in chains for node in chain if f'id="{node}"' not in extra)
    body = [
        f'<{_KINDS.get(node.rstrip("0123456789"), "task")} id="{node}" name="{node}"/>'
        for node in nodes
    ]
    flows = [pair for chain in chains for pair in pairwise(chain)]
    body += [
        f'<sequenceFlow id="{name}-{number}" sourceRef="{source}" targetRef="{target}"/>'
        for number, (source, target) in enumerate(flows)
    ]
    return "\n".join([f'<process id="{name}" name="{name}">', *body, extra, "</process>"])


def bpmn(folder, *parts):
    namespace = "http://www.omg.org/spec/BPMN/20100524/MODEL"
    file = folder / "model.bpmn"
    file.write_text(f'<definitions xmlns="{namespace}">{"".join(parts)}</definitions>')
    return ppl_rdf.load(file)


def spark(folder, *procedures):
    """A library of procedures, each given as its cue and its body, and named P0, P1 and so on."""
    file = folder / "model.spark"
    file.write_text(
        "\n".join(
            f"{{defprocedure P{number} cue: [do: ({cue})] body: {body}}}"
            for number, (cue, body) in enumerate(procedures)
        )
    )
    return ppl_rdf.load(file)


def branches(count, gateway="and"):
    lines = (f"{gateway}1 a{n} b{n} {gateway}2" for n in range(count))
    return "; ".join([f"start {gateway}1", *lines, f"{gateway}2 end"])
