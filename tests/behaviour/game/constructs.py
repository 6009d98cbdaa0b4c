"""BPMN elements for small models, and what a model's runs and a replay of it come to."""

from itertools import product

from ppl_rdf.behaviour import Analysis
from ppl_rdf.behaviour.game import Ending, fire
from ppl_rdf.model.steps import Task
from ppl_rdf.runs.replay.variants import Replayer
from tests.behaviour.drawn import process

MESSAGE = "<messageEventDefinition/>"
COMPENSATE = "<compensateEventDefinition/>"


def timer(tag, text):
    return f"<timerEventDefinition><{tag}>{text}</{tag}></timerEventDefinition>"


def boundary(name, host, definition, interrupts=False):
    cancels = str(interrupts).lower()
    opening = f'<boundaryEvent id="{name}" attachedToRef="{host}" cancelActivity="{cancels}">'
    return f"{opening}{definition}</boundaryEvent>"


def event(tag, name, definition, attributes=""):
    return f'<{tag} id="{name}" {attributes}>{definition}</{tag}>'


def scope(name, paths, extra="", tag="subProcess", attributes=""):
    body = process(paths, extra, name).split("\n", 1)[1].removesuffix("</process>")
    return f'<{tag} id="{name}" {attributes}>{body}</{tag}>'


def instances(count="", sequential=False, completion=""):
    parts = f"<loopCardinality>{count}</loopCardinality>" if count != "" else ""
    parts += f"<completionCondition>{completion}</completionCondition>" if completion else ""
    tag = "multiInstanceLoopCharacteristics"
    return f'<{tag} isSequential="{str(sequential).lower()}">{parts}</{tag}>'


def undone_by(task, undo):
    return (
        boundary(f"on_{task}", task, COMPENSATE, True)
        + f'<task id="{undo}" name="{undo}" isForCompensation="true"/>'
        + f'<association id="to_{undo}" sourceRef="on_{task}" targetRef="{undo}"/>'
    )


def played(library, longest=8):
    """The tasks of each successful run of the game that is searched, as words of their names."""
    game = Analysis(library.catalog).of(library.catalog.find("p")).game
    found, pending = set(), [(game.start, "")]
    seen = set(pending)
    for state, word in pending:
        moves = game.enabled(state)
        if not moves and game.ending(state) is Ending.SUCCESS:
            found.add(word)
        for move in moves:
            is_task = move.occurs and isinstance(move.step, Task)
            node = fire(state, move), word + move.step.id * is_task
            if node not in seen and len(node[1]) <= longest:
                seen.add(node)
                pending.append(node)
    return found


def words(letters, longest):
    return {"".join(each) for n in range(longest + 1) for each in product(letters, repeat=n)}


def replayer(library):
    return Replayer(Analysis(library.catalog), library.catalog.find("p"), 1_000_000)


def fitting(library, letters, longest):
    """The words that fit as cases. No word may be left unknown."""
    replay = replayer(library).replay
    variants = {word: replay(word) for word in words(letters, longest)}
    assert all(each.fits or each.departure for each in variants.values())
    return {word for word, variant in variants.items() if variant.fits}


def paired(word, first="a", second="b"):
    """Whether each first letter has a later second of its own, and each second an earlier first."""
    ahead = [word[:n].count(first) - word[:n].count(second) for n in range(len(word) + 1)]
    return min(ahead) == 0 == ahead[-1]


def verdict(library):
    (found,) = {result.verdict for result in library.analysis.check().results}
    return found
