from ppl_rdf.flow.from_blocks import build_chart
from ppl_rdf.flow.structure import recover
from ppl_rdf.model.blocks import Branch, Choice, Loop, Nested, Parallel, Series, Try, series
from ppl_rdf.model.charts import Arc
from ppl_rdf.model.conditions import Atom
from ppl_rdf.model.names import Name
from ppl_rdf.model.steps import Gateway, Mode, Scope, Task

A, B = Task(event_type=Name("a")), Task(event_type=Name("b"))
P = Atom("P")


def test_steps_are_named_by_action_and_ordinal():
    chart = build_chart(Series((A, B, A, Task(event_type=Name("a"), source_id="mine"))))
    assert [step.id for step in chart.steps] == ["start", "a-1", "b-1", "a-2", "mine", "end"]


def test_a_scope_has_its_own_start_and_end():
    chart = build_chart(Nested(Scope(kind="box"), A))
    assert [step.id for step in chart.children["box-1"]] == ["box-1-start", "a-1", "box-1-end"]


def test_a_loop_tests_between_its_two_parts():
    assert set(build_chart(Loop(Gateway(id="x"), P, body=B, before=A)).arcs) == {
        *(Arc("start", "x-start"), Arc("x-start", "a-1"), Arc("a-1", "x")),
        *(Arc("x", "b-1", P, 0), Arc("b-1", "x-start"), Arc("x", "end", None, 1, True)),
    }


def test_a_series_is_kept_flat():
    assert series([Series(), Series((A, B)), A]) == Series((A, B, A))
    assert series([Series((A,))]) == A


def test_blocks_that_no_reader_makes_come_back_from_their_charts():
    branches = (Branch(P, A), Branch(None, B, otherwise=True))
    for block in (
        Choice(Gateway(mode=Mode.INCLUSIVE), branches, ranked=False),
        Choice(Gateway(), branches[:1], ranked=False),
        Parallel(Gateway(mode=Mode.PARALLEL), (A,)),
        Loop(Gateway(), None, before=Loop(Gateway(), P, B, A)),
        Try(A, B, ()),
    ):
        chart = build_chart(block)
        assert build_chart(recover(chart)) == chart
