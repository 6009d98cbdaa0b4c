import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import ppl_rdf
from tests.command import MODELS
from tests.web.crowd import BOUNDLESS, ENDLESS, GREEDY, crowd, memory
from tests.web.models import chain
from tests.web.serving import serving

NAMES = "SELECT ?name { ?p a ppl:Procedure ; rdfs:label ?name } ORDER BY ?name"


def eventually(test):
    for _ in range(600):
        if test():
            return
        time.sleep(0.1)
    pytest.fail("it never came true")


def names(server):
    return server.query(NAMES, Accept="text/csv").text.split()[1:]


def test_each_limit_stops_a_query_and_says_so():
    with serving(MODELS, "--max-memory", "40", "--max-result", "0.5") as server:
        for query, status, cause in [
            (GREEDY, 503, "more than 40 MB of memory"),
            (BOUNDLESS, 503, "over the limit of 0.5 MB"),
            ("CONSTRUCT { ?a ?b ?f } { ?a ?b ?c . ?d ?e ?f }", 503, "over the limit"),
            ("ASK " + "{" * 50_000, 400, "nested too deeply"),
            ("#" * (8 << 20) + "\n", 413, "at most 8 MB"),
        ]:
            response = server.request("/sparql", query, Content_Type="application/sparql-query")
            assert (response.status, cause in response.text) == (status, True), response.text
            assert "Purchase_Laptop" in names(server)


def test_more_runaways_than_workers_leave_room_for_others():
    with (
        serving(MODELS, "--timeout", "1.5", "--workers", "2") as server,
        ThreadPoolExecutor() as pool,
    ):
        runaways = [pool.submit(server.query, ENDLESS) for _ in range(3)]
        eventually(lambda: len(server.workers()) == 2)
        assert "Purchase_Laptop" in names(server)
        assert not all(each.done() for each in runaways)
        assert {each.result().status for each in runaways} == {503}
        assert any("deadline of 1.5 s" in each.result().text for each in runaways)


def test_a_crowd_gets_right_answers_despite_runaways_and_a_killed_worker():
    with serving(MODELS, "--timeout", "2", "--max-memory", "40", "--max-result", "1") as server:
        outcome = crowd(server, ppl_rdf.load(MODELS), seconds=2)
        assert outcome.counts.keys() == {"right", "stopped", "killed"}
        assert memory(server) < outcome.megabytes[0] + 100


def test_a_change_is_loaded_and_a_broken_one_is_not(tmp_path):
    (tmp_path / "a.bpmn").write_text(chain("A", ["Wash"]))
    with serving(tmp_path) as server:
        (tmp_path / "b.bpmn").write_text("<definitions")
        eventually(lambda: "b.bpmn:1" in server.log.read_text())
        assert names(server) == ["A"]
        (tmp_path / "b.bpmn").write_text(chain("B", ["Dry"]))
        (tmp_path / "a.bpmn").unlink()
        eventually(lambda: names(server) == ["B"])
        assert server.request("/a.bpmn/p").status == 404
        eventually(lambda: len(server.parents()) == 1)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_server(tmp_path, ending):
    (tmp_path / "a.bpmn").write_text(chain("A", ["Wash"]))
    with serving(tmp_path) as server:
        names(server)
        family = [*server.parents(), *server.workers()]
        server.process.send_signal(ending)
        server.process.wait()
        eventually(lambda: not any(map(is_running, family)))
        assert (len(family), server.log.read_text()) == (2, "")


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def test_the_server_outlives_the_parent_of_its_workers(tmp_path):
    (tmp_path / "a.bpmn").write_text(chain("A", ["Wash"]))
    with serving(tmp_path) as server:
        os.kill(*server.parents(), signal.SIGKILL)
        eventually(lambda: names(server) == ["A"])
