import pickle
from dataclasses import FrozenInstanceError, replace

import pytest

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
