"""However files fall into batches, what is done early on a guess gives what the whole gives."""

import os
import random
import subprocess
import sys
from functools import partial
from itertools import islice

import pyoxigraph as ox
import pytest

from ppl_rdf.bulk import arena, pipeline, tasks
from ppl_rdf.bulk.corpus import Corpus
from ppl_rdf.languages.project import Project
from ppl_rdf.model.diagnostics import InputError, WorkerError
from tests.behaviour.data.random_models import Generator
from tests.behaviour.rules.test_messages import process
from tests.bulk.test_corpus import tangle
from tests.bulk.test_forked import correspondents
from tests.command import MODELS, ppl


def namesakes(folder, rng):
    """Processes and decisions whose ids recur, so that the nearest is not the only one."""
    for name in "abc":
        (folder / name).mkdir()
        correspondents(folder / name, rng)
        while not 2 <= len((model := Generator(rng)).processes) <= 3:
            pass
        for file, text in model.files().items():
            (folder / name / file).write_text(text, encoding="utf-8")
    for file in rng.sample(sorted(folder.glob("*/*")), 8):
        file.unlink()


def implementers(folder, rng):
    """Packages that give procedures for the actions of one that does not import them."""
    (folder / "base.spark").write_text(
        "exportall:\n" + "".join(f"{{defaction (act{n} $x)}}\n" for n in range(6))
    )
    for number in range(10):
        own, other = rng.randrange(6), rng.randrange(6)
        body = rng.choice(
            [
                f"[seq: [do: (act{other} {rng.choice(['1', '$x'])})] [do: (last)]]",
                '[select: (> $x 5) [do: (work)] (True) [fail: "small"]]',
                '[fail: "no"]',
            ]
        )
        text = f"importall: base\n{{defprocedure P cue: [do: (act{own} $x)] body: {body}}}"
        (folder / f"{rng.choice('ac')}{number}.spark").write_text(text)


def neighbours(folder, rng):
    """Packages that call those beside them: files form cycles where procedures seldom do."""
    for number in range(16):
        near = [other for other in (number - 1, number + 1) if 0 <= other < 16]
        text = "".join(f"importall: m{other:02}\n" for other in near) + "exportall:\n"
        for own in range(3):
            call = f"[seq: [do: (act{rng.choice(near)}_{rng.randrange(3)})] [do: (last)]]"
            body = rng.choice([call, call, "[do: (work)]", '[fail: "no"]'])
            text += f"{{defprocedure P{own} cue: [do: (act{number}_{own})] body: {body}}}\n"
        (folder / f"m{number:02}.spark").write_text(text)


@pytest.mark.parametrize("seed", range(int(os.environ.get("PPL_SEEDS", "24"))))
def test_any_size_of_batch(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    [namesakes, implementers, neighbours, lambda *_: tangle(tmp_path, seed)][seed % 4](
        tmp_path, rng
    )
    monkeypatch.setattr(pipeline, "_MANY", rng.choice([0, 50]))
    command = (["check", "--json"], ["validate"], ["convert"])[seed // 4 % 3]
    whole, each = ppl(*command, tmp_path), set()
    for jobs in (1, 1, 2):
        monkeypatch.setattr(pipeline, "BATCH_BYTES", rng.randrange(600, 9000))
        each.add(ppl(*command, tmp_path, f"--jobs={jobs}"))
    (ran,) = each
    same = triples if command == ["convert"] else str
    assert (ran.status, ran.err, same(ran.out)) == (whole.status, whole.err, same(whole.out))


def triples(text):
    return set(ox.parse(text, ox.RdfFormat.TURTLE))


def test_files_that_need_no_other_batch_are_done_as_they_are_read(monkeypatch):
    whole = ppl("check", MODELS)
    for stage in ("link", "work"):
        monkeypatch.setattr(tasks, stage, lambda *_: pytest.fail("it was packed"))
    assert ppl("check", MODELS, "--jobs=1") == whole


def test_another_job_than_was_expected():
    project = Project([str(MODELS)])
    with Corpus(project, expected=("check", 10, (), False)) as corpus, Corpus(project) as plain:
        assert [*corpus.convert("trig")] == [*plain.convert("trig")]


def test_a_file_that_changes_before_it_is_read_again(tmp_path):
    (file := tmp_path / "a.bpmn").write_text(process("A", "^ Pay $"))
    with Corpus(Project([str(tmp_path)]), expected=("check", 10, (), False)) as corpus:
        file.write_text(process("B", "^ Pay $"))
        with pytest.raises(InputError, match=r"a\.bpmn: error: this file changed"):
            corpus.validate()


def test_a_long_chain_of_calls_is_not_unpacked_again_for_each_batch(tmp_path, monkeypatch):
    for n in range(120):
        body = f"[select: (> $x 5) [do: (act{n + 1} $x)] (True) [do: (stop)]]"
        (tmp_path / f"m{n:03}.spark").write_text(
            f"importall: m{n + 1:03}\nexportall:\n"
            f"{{defprocedure P cue: [do: (act{n} $x)] body: {body}}}"
        )
    carried, work = [], tasks.work
    monkeypatch.setattr(pipeline, "BATCH_BYTES", 0)
    monkeypatch.setattr(tasks, "work", lambda *a: carried.append(len(a[2].heads)) or work(*a))
    assert ppl("check", tmp_path, "--jobs=1") == ppl("check", tmp_path)
    assert sum(carried) < 5 * 120


def test_a_batch_in_a_fork_gives_its_result_its_fault_or_its_death():
    def task(batch):
        if batch == "bad":
            raise InputError.at("no good")
        return os._exit(9) if batch == "fatal" else os.getpid()

    assert arena._in_fork(partial(task, "fine")) != os.getpid()
    for batch, fault in (("bad", InputError), ("fatal", WorkerError)):
        with pytest.raises(fault):
            arena._in_fork(partial(task, batch))


def test_the_command_gives_the_same_with_a_fork_for_each_batch():
    script = "import ppl_rdf.cli, ppl_rdf.bulk.pipeline as p; p.BATCH_BYTES = 0; ppl_rdf.cli.main()"
    command = [sys.executable, "-c", script, "check", MODELS, "--json", "--jobs=1"]
    assert subprocess.check_output(command, text=True) == ppl("check", MODELS, "--json").out


def test_a_wrong_guess_about_a_callee_is_one_about_its_callers(tmp_path, monkeypatch):
    bodies = {"a": "[seq: [do: (b)] [do: (never)]]", "b": "[do: (c)]", "c": "[do: (act)]"}
    for name, body in bodies.items():
        imports = "".join(f"importall: {other}\n" for other in "bcd" if other > name)
        (tmp_path / f"{name}.spark").write_text(
            f"{imports}exportall:\n{{defprocedure P cue: [do: ({name})] body: {body}}}"
        )
    (tmp_path / "d.spark").write_text("exportall:\n{defaction (act)}")
    (tmp_path / "e.spark").write_text(
        'importall: d\n{defprocedure P cue: [do: (act)] body: [fail: "no"]}'
    )
    monkeypatch.setattr(
        pipeline, "_filled", lambda files, *_: iter([[*islice(files, 4)], [*files]])
    )
    whole, each = (ppl("check", tmp_path, *more) for more in ([], ["--jobs=1"]))
    assert each == whole and "never" in each.out


def test_a_fork_for_a_batch_does_not_outlive_its_parent():
    script = (
        "import os, time; from ppl_rdf.bulk.arena import _in_fork; parent = os.getpid();"
        "_in_fork(lambda: os.kill(parent, 9) or time.sleep(600))"
    )
    assert subprocess.run(
        [sys.executable, "-c", script], capture_output=True, timeout=60
    ).returncode
