import dataclasses
import pickle
from dataclasses import FrozenInstanceError

import pytest

from ppl_rdf._util.frozen import replace, value
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.diagnostics import Position
from ppl_rdf.model.names import Name
from ppl_rdf.model.steps import Send, Task, Wait
from ppl_rdf.model.terms import Symbol, Variable


def test_values_compare_by_class_and_fields_but_not_by_position():
    task = Task(id="a", event_type=Name("a"), position=Position(3, 1))
    assert {task} == {replace(task, position=Position(9, 9))} != {replace(task, id="b")}
    assert Symbol("x") != Variable("x")
    assert Wait(id="a") != Send(id="a")


def test_values_are_frozen_and_pickle():
    task = Task(id="a", event_type=Name("a"))
    with pytest.raises(FrozenInstanceError):
        task.id = "b"
    assert pickle.loads(pickle.dumps(task)) == task
    assert repr(task) == "Task(id='a', event_type=Name(key='a'))"


def test_replace_gives_what_the_standard_one_does():
    task = Task(id="a", event_type=Name("a"), position=Position(3, 1))
    ours, theirs = replace(task, label="b"), dataclasses.replace(task, label="b")
    assert dataclasses.asdict(ours) == dataclasses.asdict(theirs)
    assert task.label == ""


def test_replace_refuses_what_is_no_field():
    with pytest.raises(TypeError, match="Wait has no field lable"):
        replace(Wait(), id="a", lable="b")
    chart = Chart()
    assert chart.by_id == {}
    with pytest.raises(TypeError, match="by_id"):
        replace(chart, by_id={})


def test_replace_leaves_cached_properties_behind():
    chart = Chart((Wait(id="a"),))
    assert list(chart.by_id) == ["a"]
    assert list(replace(chart, steps=(Wait(id="b"),)).by_id) == ["b"]


def test_a_value_without_eq_equals_only_itself():
    assert len({Catalog(), Catalog()}) == 2


def test_a_check_that_would_be_skipped_is_refused():
    with pytest.raises(TypeError, match="never be called"):
        value()(type("Checked", (), {"__post_init__": lambda self: None}))


def twins(kw_only):
    """One class with inherited fields of each sort, as a value and as a frozen dataclass."""
    for record in (value(kw_only=kw_only), dataclasses.dataclass(frozen=True, kw_only=kw_only)):

        @record
        class Base:
            id: str
            note: str = dataclasses.field(default="", compare=False, kw_only=True)

        @record
        class Derived(Base):
            size: int = 1
            parts: list = dataclasses.field(default_factory=list, hash=False)

        yield Derived


@pytest.mark.parametrize("kw_only", [False, True])
def test_a_value_behaves_as_a_frozen_dataclass(kw_only):
    def observed(cls):
        given = [{}, {"note": "n"}, {"size": 1}, {"size": 2}, {"parts": [1]}]
        made = [cls(id="a", **each) for each in given]
        assert made[0].parts is not made[1].parts
        for wrong in ({}, {"id": "a", "colour": "red"}):
            with pytest.raises(TypeError):
                cls(**wrong)
        return (
            cls.__match_args__,
            [(each.name, each.type, each.kw_only) for each in dataclasses.fields(cls)],
            [dataclasses.asdict(each) for each in made],
            [(a == b, hash(a) == hash(b)) for a in made for b in made],
        )

    ours, theirs = twins(kw_only)
    assert observed(ours) == observed(theirs)


def test_a_function_as_a_default_is_no_method():
    @value(kw_only=True)
    class Sorted:
        key: object = lambda item: item

    assert Sorted().key(3) == 3
