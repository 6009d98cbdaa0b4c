"""Measuring and reporting, the same way for every benchmark."""

import argparse
import compileall
import gc
import multiprocessing
import os
import shutil
import subprocess
import sys
import time
import venv
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import ppl_rdf

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
PPL = str(Path(sys.executable).with_name("ppl"))
MODELLERS = ("camunda-8-examples", "showroom-customer-onboarding", "sample-process-models")


class Process(NamedTuple):
    cpu: float
    wall: float
    peak_mb: float


def options(description):
    """The parser of the options that all benchmarks take."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--checkouts", type=Path, help="a folder of public repositories")
    return parser


def modeller_diagrams(checkouts):
    """The BPMN files of the checkouts whose diagrams people drew in a modeller, to be run."""
    return [file for name in MODELLERS for file in sorted((checkouts / name).rglob("*.bpmn"))]


def installed(folder):
    """The `ppl` of a wheel, as users have it. An editable install adds to each start-up."""
    source, python = folder / "source", folder / "venv/bin/python"
    for name in ("ppl_rdf", "ontology", "shapes"):
        shutil.copytree(ROOT / name, source / name)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    venv.create(folder / "venv", symlinks=True)
    (packages,) = folder.glob("venv/lib/*/site-packages")
    borrowed = (path for path in sys.path if path.endswith("site-packages"))
    (packages / "borrowed.pth").write_text("\n".join(borrowed))
    alone = ["--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed"]
    subprocess.run([python, "-m", "pip", "install", "--quiet", *alone, source], check=True)
    return python.with_name("ppl")


def cpu_seconds(*jobs, rounds=5):
    """The least CPU time of each job. The jobs take turns, so that load falls on all alike."""
    best = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for index, job in enumerate(jobs):
            gc.collect()
            started = time.process_time()
            job()
            best[index] = min(best[index], time.process_time() - started)
    return best


def processes(*commands, rounds=5, allowed=(0,)):
    """The least CPU time, wall time and peak memory of each command, taking turns."""
    compileall.compile_dir(Path(ppl_rdf.__file__).parent, quiet=1)  # as installing would
    runs = [[_run(command, allowed) for command in commands] for _ in range(rounds)]
    return [Process(*map(min, zip(*each, strict=True))) for each in zip(*runs, strict=True)]


# A child's peak memory starts at that of its parent, so a small process has to be the parent.
_LAUNCHER = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, n, os.devnull, os.O_WRONLY, 0) for n in (1, 2)]
started = time.perf_counter()
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, usage = os.wait4(child, 0)
print(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def _run(command, allowed):
    launched = [sys.executable, "-S", "-c", _LAUNCHER, *command]
    ran = subprocess.run(launched, stdout=subprocess.PIPE)
    if ran.returncode not in allowed:
        raise subprocess.CalledProcessError(ran.returncode, command)
    return Process(*map(float, ran.stdout.split()))


def in_fork(job):
    """One run of a job in a copy of this process, which keeps nothing that the job caches."""
    started = time.perf_counter()
    process = multiprocessing.get_context("fork").Process(target=job)
    process.start()
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return Process(
        usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024
    )


def table(title, header, rows):
    """Prints a Markdown table, with floats to three significant digits."""
    print(f"\n### {title}\n")
    for row in chain([header, ["---"] * len(header)], rows):
        cells = (f"{float(f'{c:.3g}'):,g}" if isinstance(c, float) else str(c) for c in row)
        print(f"| {' | '.join(cells)} |", flush=True)
