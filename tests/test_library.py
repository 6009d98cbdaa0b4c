"""What a Python caller gets: narrow errors, no talk of flags, and a process left as it was."""

import ast
import gc
import pickle
import re
import signal
import socket
import subprocess
import sys
from http.server import BaseHTTPRequestHandler

import pytest

import ppl_rdf
from tests.command import MODELS, PURCHASE, ppl
from tests.external import ROOT, module
from tests.web.crawling import listening
from tests.web.serving import Server


def test_an_option_is_named_as_each_caller_spells_it(tmp_path):
    (file := tmp_path / "model.txt").write_text("x")
    with pytest.raises(ppl_rdf.InputError, match="give `language` one of") as raised:
        ppl_rdf.load(file)
    assert raised.value.diagnostics[0].options == ("language",)
    assert "give --from one of" in ppl("check", file).err


def test_no_message_outside_the_command_names_a_flag():
    flag = re.compile(r"(?<![\w-])--(?:[a-z]{2,}|\Z)")
    named = set()
    for file in (ROOT / "ppl_rdf").rglob("*.py"):
        nodes = list(ast.walk(ast.parse(file.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts = (n.value for n in nodes if isinstance(n, ast.Constant) and n not in docstrings)
        if file.parent.name != "cli":
            named |= {t for t in texts if isinstance(t, str) and " " in t and flag.search(t)}
    assert named == set()


def test_a_refused_write_says_where_and_why(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ppl_rdf.SaveError) as raised:
        ppl_rdf.load(PURCHASE).save(target := tmp_path / "file/out.ttl")
    sent = pickle.loads(pickle.dumps(raised.value))
    assert (type(sent), sent.path, str(sent)) == (ppl_rdf.SaveError, str(target), str(raised.value))
    assert sent.errno


def test_a_busy_port_is_a_listen_error():
    module("uvicorn")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(ppl_rdf.ListenError) as raised:
            ppl_rdf.load(PURCHASE).serve(port)
    assert raised.value.port == port


def test_a_store_that_refuses_is_a_remote_error():
    with listening(BaseHTTPRequestHandler) as url, pytest.raises(ppl_rdf.RemoteError) as raised:
        ppl_rdf.load(PURCHASE).push(url)
    assert (raised.value.url, raised.value.status) == (url, 501)


def test_a_library_publishes_only_at_an_address_that_was_chosen(tmp_path):
    module("jinja2")
    with pytest.raises(ppl_rdf.OptionError, match="give `base`"):
        ppl_rdf.load(PURCHASE).publish(tmp_path)
    library = ppl_rdf.load(PURCHASE, base="https://example.org/site/")
    assert library.publish(tmp_path, ppl_rdf.Presentation("Our work", downloads=())).pages
    assert "Our work" in (tmp_path / "index.html").read_text(encoding="utf-8")


def test_a_library_serves_what_is_only_in_memory():
    module("uvicorn")
    program = (
        "import ppl_rdf; from ppl_rdf.builder import action, procedure, source;"
        "built = source('walk', procedure('Walk', cue=action('go')(), body=[action('step')()]));"
        "ppl_rdf.load(built).aligned('prov-o').serve(0)"
    )
    with subprocess.Popen([sys.executable, "-c", program], cwd=ROOT, stdout=subprocess.PIPE) as run:
        try:
            server = Server(int(re.search(rb":(\d+)/", run.stdout.readline())[1]), run, None)
            aligned = "ASK { ?p a <http://www.w3.org/ns/prov#Plan> ; rdfs:label 'Walk' }"
            assert server.query(aligned).json()["boolean"]
            assert server.request("/", Origin="https://other.example").status == 403
        finally:
            run.send_signal(signal.SIGTERM)


def test_no_call_touches_the_garbage_collector(monkeypatch):
    for name in ("set_threshold", "freeze", "unfreeze", "disable"):
        monkeypatch.delattr(gc, name)
    library = ppl_rdf.load(MODELS)
    assert library.serialize()
    assert library.check().sound
    assert library.find("invoice", max_delay=60).hits
    assert library.replay(next((ROOT / "examples").rglob("invoices.csv"))).log.cases
