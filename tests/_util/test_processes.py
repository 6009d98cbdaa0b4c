"""The ordered map and the killable job."""

import math
import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import pytest

from ppl_rdf import UnknownNameError
from ppl_rdf._util import processes
from ppl_rdf._util.processes import JobStoppedError, StopCause, run_killable, stream_killable


def test_results_keep_the_order_of_tasks_and_few_are_taken_ahead():
    def slower_first(number):
        time.sleep(0.02 if number == 0 else 0)
        return number

    tasks = count()
    with ThreadPoolExecutor(3) as pool:
        results = processes.ordered_map(slower_first, tasks, pool.submit, lambda: 4)
        assert list(islice(results, 10)) == list(range(10))
    assert next(tasks) == 14


@pytest.mark.skipif(sys.platform != "linux", reason="forks are used only on Linux")
def test_forks_run_a_function_that_cannot_be_pickled(monkeypatch):
    monkeypatch.setattr(processes, "usable_cores", lambda: 2)
    results = list(processes.forked_map(lambda item: (item, os.getpid()), range(200)))
    assert [item for item, _ in results] == list(range(200))
    assert os.getpid() not in {process for _, process in results}


@pytest.mark.parametrize("result", [None, [], [1], "text"])
def test_a_job_gives_its_result(result):
    assert run_killable(lambda: result, math.inf) == result


def test_a_job_raises_its_own_error_with_its_data():
    def job():
        raise UnknownNameError("task", "pak", ["pack"])

    with pytest.raises(UnknownNameError, match="did you mean 'pack'") as raised:
        run_killable(job, 30)
    assert raised.value.suggestions == ("pack",)


def test_what_came_before_the_deadline_is_kept():
    def items():
        yield "first"
        time.sleep(60)

    stream = stream_killable(items(), 1)
    assert next(stream) == "first"
    with pytest.raises(JobStoppedError, match="past the deadline of 1 s"):
        next(stream)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (lambda: len(bytearray(1 << 30)), StopCause.MEMORY),
        (lambda: signal.raise_signal(signal.SIGKILL), StopCause.KILLED),
    ],
)
def test_a_stop_says_why(job, cause):
    with pytest.raises(JobStoppedError) as raised:
        run_killable(job, 30, memory_mb=50)
    assert raised.value.cause is cause
