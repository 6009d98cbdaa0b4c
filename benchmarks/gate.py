"""`ppl check` beside bpmnlint, as whole commands. Needs `npm install` in tests/."""

import json
import shutil
import subprocess
import tempfile
from itertools import cycle, islice
from pathlib import Path

from benchmarks.timing import ROOT, SHARED, installed, modeller_diagrams, options, processes, table

BPMNLINT = ROOT / "tests/node_modules/.bin/bpmnlint"
COUNT = 1000
SINGLE = (
    ROOT / "examples/models/invoice.bpmn",  # properly nested, so it needs no search
    ROOT / "examples/models/order.bpmn",  # two pools, with conditions
    SHARED / "corpora/bpmn/miwg/reference/C.1.0.bpmn",
)


def repository(files, folder):
    """A thousand files: as many copies of these as that takes, each copy in its own folder."""
    for n, file in enumerate(islice(cycle(files), COUNT)):
        copy = folder / str(n // len(files)) / f"{n % len(files)}.bpmn"
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
    return folder


def row(ppl, name, source, settings, target, rounds):
    files = sorted(source.rglob("*.bpmn")) or [source]
    peer = ["node", BPMNLINT, "--config", settings]
    tried = subprocess.run([*peer, *files[:20]], capture_output=True)
    assert not tried.returncode or b"problem" in tried.stdout  # a crash exits with 1 too
    commands = [ppl, "check", "--keep-going", source], [*peer, *files]
    ours, theirs = processes(*commands, rounds=rounds, allowed=(0, 1))
    size = sum(file.stat().st_size for file in files) // 1000
    return [name, size, ours.cpu, theirs.cpu, theirs.cpu / ours.cpu, target]


def rows(checkouts, folder):
    ppl = installed(folder)
    settings = folder / "bpmnlintrc.json"
    settings.write_text(json.dumps({"extends": "bpmnlint:recommended"}))
    for file in SINGLE:
        yield row(ppl, file.name, file, settings, 2, 9)
    sets = {"the corpus": sorted((SHARED / "corpora/bpmn").rglob("*.bpmn"))}
    if checkouts:
        sets["modellers' repositories"] = modeller_diagrams(checkouts)
    for n, (name, files) in enumerate(sets.items()):
        source = repository(files, folder / str(n))
        yield row(ppl, f"{COUNT:,} files, from {len(files)} of {name}", source, settings, 4, 1)


def main():
    checkouts = options(__doc__).parse_args().checkouts
    with tempfile.TemporaryDirectory() as folder:
        table(
            "Checking, beside bpmnlint's recommended rules",
            ["Files", "kB", "ppl check, CPU s", "bpmnlint, CPU s", "Times as fast", "Target"],
            rows(checkouts, Path(folder)),
        )


if __name__ == "__main__":
    main()
