"""The chart of a procedure that has only the paper's relations."""

from ppl_rdf._util.digraph import components
from ppl_rdf.flow.from_order import Onward, OrderBuilder
from ppl_rdf.graph.reader.charts import ChartReader
from ppl_rdf.graph.reader.descriptions import NodeDescription, shown
from ppl_rdf.graph.triples import Node
from ppl_rdf.graph.vocabulary import PPL
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.conditions import Condition
from ppl_rdf.model.steps import Outcome, Step


def chart_from_relations(
    reader: ChartReader, procedure: NodeDescription, steps: tuple[Step, ...]
) -> Chart:
    """The chart of a procedure that gives its order by relations, with no arcs."""
    for about in reader.step_nodes:
        if "Task" not in about.classes:
            raise about.fault("is no task, so its procedure needs arcs: add each ppl:Arc")
    builder = OrderBuilder(steps)
    onward = {
        reader.ids[about.node][0]: _onward(reader, builder, about) for about in reader.step_nodes
    }
    beginning = _onward(reader, builder, procedure)
    if not beginning.always and not beginning.choice:
        reached = {step for each in onward.values() for step in (*each.always, *each.choice)}
        beginning.always.extend(step for step in onward if step not in reached)
        if steps and not beginning.always:
            raise procedure.fault(
                "has no first task, since all follow others: add ppl:mayStartWith"
            )
    for step, each in {builder.start: beginning, **onward}.items():
        builder.split(step, each)
    chart = builder.joined()
    for about in reader.step_nodes:
        _check_precedes(reader, about, chart)
    return chart


def _check_precedes(reader: ChartReader, about: NodeDescription, chart: Chart) -> None:
    """`precedes` follows from the order and does not give it, so on its own it would be lost."""
    if later := reader.formulas.graph.triples.objects(about.node, f"{PPL}precedes"):
        onward = components(
            [reader.ids[about.node][0]], lambda step: [arc.target for arc in chart.outgoing[step]]
        )
        reached = {step for component in onward for step in component}
        for other in later:
            if reader.id_of(about, other) not in reached:
                raise about.fault(
                    f"ppl:precedes {shown(other)}, but nothing leads there: add ppl:followedBy"
                )


def _end(builder: OrderBuilder, about: NodeDescription, word: str) -> str:
    if word not in list(Outcome):
        raise about.fault(f"can end only in {', '.join(Outcome)}, not in {word!r}")
    return builder.end(Outcome(word))


def _onward(reader: ChartReader, builder: OrderBuilder, about: NodeDescription) -> Onward:
    """Looks at the relations without crossing them off, since they count as derived."""
    formulas, success = reader.formulas, builder.end(Outcome.SUCCESS)

    def objects(name: str) -> list[Node]:
        return formulas.graph.triples.objects(about.node, PPL + name)

    def tasks(*names: str) -> list[str]:
        return sorted({reader.id_of(about, n) for name in names for n in objects(name)})

    choice: dict[str, Condition | None] = dict.fromkeys(tasks("conditionalFollowedBy"))
    for link in formulas.graph.having("before", about.node):
        link.one("before")
        after = link.optional("after")
        target = reader.id_of(link, after) if after else _end(builder, link, link.text("outcome"))
        if choice.get(target) is not None:
            raise link.fault("is a second link for one pair; join their conditions with `or`")
        choice[target] = formulas.attached(link, "condition")
    always = [task for task in tasks("followedBy", "mayStartWith") if task not in choice]
    ends = [_end(builder, about, str(getattr(word, "value", ""))) for word in objects("mayEnd")]
    for target in (*tasks("mayBeFollowedBy"), *sorted(ends)):
        if target not in always and not (always and target == success):
            choice.setdefault(target, None)
    if not always and len(choice) == 1 and ends and choice[ends[0]] is None:
        return Onward(ends, {})
    return Onward(always, choice)
