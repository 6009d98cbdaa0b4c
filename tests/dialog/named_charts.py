"""Random charts, sound and not, whose tasks have names that a question can use."""

from dataclasses import replace

from ppl_rdf.model.names import Name
from ppl_rdf.model.steps import Task
from tests.behaviour.generators import catalog_of, nested_chart, random_chart

_VERBS = ["Polish", "Weigh", "Paint", "Wash", "Fold", "Carve", "Boil", "Stack"]
_NOUNS = ["apples", "bricks", "candles", "drums", "flutes", "gloves", "hats", "kites", "lamps"]


def named_chart(seed):
    (procedure,) = (random_chart(seed) if seed % 3 else nested_chart(seed)).procedures.values()
    numbers = {task.id: number for number, task in enumerate(procedure.chart.tasks)}

    def named(step):
        if not isinstance(step, Task):
            return step
        number = numbers[step.id]
        label = f"{_VERBS[number % len(_VERBS)]} {_NOUNS[number % len(_NOUNS)]}"
        return replace(step, label=label, event_type=Name(label))

    chart = replace(procedure.chart, steps=tuple(map(named, procedure.chart.steps)))
    return catalog_of(replace(procedure, name="Workshop", chart=chart))
