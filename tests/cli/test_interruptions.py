"""A command that is stopped leaves the old result, the new, or a note that it is neither."""

import resource
import shutil
import signal
import subprocess
import sys
from itertools import count

import pytest

from ppl_rdf.saving.drafts import UNFINISHED, draft_folder
from tests.command import MODELS, ppl
from tests.external import module

# Sends itself a signal just before its nth change to a name on disk, drafts aside.
STOPPING = """
import os, sys
from ppl_rdf.cli import main
stop, left = int(sys.argv.pop(1)), int(sys.argv.pop(1))

def count_down(event, arguments):
    global left
    name = arguments[event == "os.rename"] if event in ("os.rename", "os.remove") else ""
    if event == "ctypes.dlsym" or "/out" in str(name) and ".part" not in str(name):
        if (left := left - 1) == 0:
            os.kill(os.getpid(), stop)

sys.addaudithook(count_down)
sys.exit(main())
"""
COMMANDS = {
    "file": "convert {models} --to nt -o {out}",
    "folder": "convert {models} --to bpmn -o {out}/",
    "shards": "convert {models} --to nt -o {out}/",
    "site": "publish {models} --base https://example.org/ -o {out}",
}
ASKING = ("query", "--format=raw-csv", "-q", "SELECT * { ?s rdfs:label ?o } ORDER BY ?s ?o")


def contents(place):
    """What a user sees there."""
    files = [place] if place.is_file() else place.rglob("*")
    seen = (file for file in files if file.is_file() and "/.ppl-" not in str(file))
    return {str(file.relative_to(place)): file.read_bytes() for file in seen}


class Versions:
    """A command, and its results for two versions of the models."""

    def __init__(self, folder, command):
        self.folder, self.out = folder, folder / "out"
        for version in ("old", "new"):
            (folder / version).mkdir()
            for name in ("one", "two"):
                (folder / version / f"{name}.spark").write_text(
                    f"{{defprocedure {name} cue: [do: ({name})] body: [do: ({version})]}}"
                )
        self.command = lambda v: command.format(models=folder / v, out=self.out).split()
        self.new, self.old = self.make("new"), self.make("old")

    def make(self, version):
        assert ppl(*self.command(version)).status == 0
        return contents(self.out)

    def stopped(self, stop, *, stride=1):
        """Yields after each moment at which the new version's run can be stopped."""
        for moment in count(1, stride):
            stopping = [sys.executable, "-c", STOPPING, str(int(stop)), str(moment)]
            ran = subprocess.run([*stopping, *self.command("new")], capture_output=True)
            if ran.returncode == 0:
                assert moment > 1
                return
            assert ran.returncode in (-stop, 130)
            assert ran.stderr == b""
            yield


@pytest.fixture(params=COMMANDS)
def versions(request, tmp_path):
    if request.param == "site":
        module("jinja2")
    return Versions(tmp_path, COMMANDS[request.param])


def test_killed_at_any_moment(versions):
    for _ in versions.stopped(signal.SIGKILL, stride=1 + len(versions.old) // 12):
        left = contents(versions.out)
        if UNFINISHED in left:
            assert "two versions" in ppl("check", versions.out).err
            pages = {name: text for name, text in left.items() if name != UNFINISHED}
            is_whole = pages in (versions.old, versions.new)
            assert is_whole or "index.html" not in left or b"being replaced" in left["index.html"]
        else:
            assert left in (versions.old, versions.new)
        assert versions.make("new") == versions.new
        assert not list(versions.folder.rglob("*.part"))
        assert versions.make("old") == versions.old


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_asked_to_stop_it_leaves_one_whole_version(versions, stop):
    for _ in versions.stopped(stop, stride=1 + len(versions.old) // 3):
        assert contents(versions.out) in (versions.old, versions.new)
        versions.make("old")


def test_killed_while_it_makes_a_first_result_it_leaves_none(versions):
    shutil.rmtree(versions.out) if versions.out.is_dir() else versions.out.unlink()
    for _ in versions.stopped(signal.SIGKILL):
        assert not versions.out.exists()
    assert contents(versions.out) == versions.new


def test_ctrl_c_while_the_workers_are_being_dismissed():
    script = """
import os, time
from concurrent.futures.process import _ExecutorManagerThread as Manager
from ppl_rdf.cli import main
dismiss = Manager.shutdown_workers

def interrupted(manager):
    time.sleep(0.1)
    os.kill(os.getpid(), 2)
    time.sleep(0.5)
    dismiss(manager)

Manager.shutdown_workers = interrupted
raise SystemExit(main())
"""
    command = [sys.executable, "-c", script, "check", MODELS, "--jobs=2"]
    ran = subprocess.run(command, capture_output=True, timeout=30)
    assert (ran.returncode, ran.stderr) == (130, b"")


def with_room_for(size, *command):
    """Runs a command for which the system refuses to let any file grow past a size."""
    return subprocess.run(
        [sys.executable, "-m", "ppl_rdf", *map(str, command)],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        capture_output=True,
        text=True,
    )


def test_with_no_room_it_says_so_and_leaves_the_old_result(versions):
    ran = with_room_for(200, *versions.command("new"))
    assert ran.returncode == 2
    assert ran.stderr.startswith(str(versions.out)) and "cannot write this" in ran.stderr
    assert contents(versions.out) == versions.old
    assert not list(versions.folder.rglob("*.part"))


def test_a_store_that_is_killed_never_answers_from_a_mixture(tmp_path):
    versions = Versions(tmp_path, "query {models} --store {out} -q ASK{{}}")
    for _ in versions.stopped(signal.SIGKILL):
        for version in ("new", "old"):
            stored = ppl(*ASKING, tmp_path / version, "--store", versions.out)
            assert stored == ppl(*ASKING, tmp_path / version)


@pytest.mark.parametrize("size", [0, 5_000, 60_000, 200_000])
def test_a_store_with_no_room_says_so_and_recovers(tmp_path, size):
    store = ("--store", tmp_path / "store")
    assert ppl(*ASKING, MODELS / "order.bpmn", *store).status == 0
    ran = with_room_for(size, *ASKING, MODELS, *store)
    assert (ran.returncode, ran.stdout, len(ran.stderr.splitlines())) == (2, "", 1)
    for models in (MODELS / "order.bpmn", MODELS):
        assert ppl(*ASKING, models, *store) == ppl(*ASKING, models)


def test_no_room_for_the_temporary_ledger(tmp_path):
    for n in range(3):  # more than SQLite keeps in memory
        (tmp_path / f"{n}.spark").write_text(f'{{defaction (a{n}) doc: "{"x" * 1_000_000}"}}')
    ran = with_room_for(10_000, "convert", tmp_path, "--jobs=1")
    assert (ran.returncode, len(ran.stderr.splitlines())) == (2, 1)
    assert "TMPDIR" in ran.stderr


def test_the_draft_of_a_living_process_is_left_alone(tmp_path):
    with draft_folder(tmp_path) as draft:
        (kept := tmp_path / draft / "half").touch()
        assert ppl("convert", MODELS, "-o", tmp_path / "out.nt").status == 0
        assert kept.exists()
