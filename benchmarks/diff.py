"""`ppl diff` beside bpmn-js-differ, as whole commands. Needs `npm install` in tests/."""

import re
import tempfile
from pathlib import Path

from benchmarks.bpmn import choices
from benchmarks.timing import ROOT, SHARED, installed, options, processes, table

DIFFER = ROOT / "tests/diff/differ_command.mjs"


def versions():
    """Files of several sizes, by name."""
    yield "order.bpmn", (ROOT / "examples/models/order.bpmn").read_bytes()
    for file in sorted(SHARED.glob("corpora/bpmn/**/reference/B.2.0.bpmn"))[:1]:
        yield f"MIWG {file.stem}", file.read_bytes()
    yield "1,000 steps", choices(250).data


def row(ppl, name, data, folder):
    old, new = folder / "old.bpmn", folder / "new.bpmn"
    old.write_bytes(data)
    new.write_bytes(re.sub(rb'(<[\w:]*[tT]ask\b[^>]* name=")', rb"\1Now ", data, count=1))
    ours, theirs = processes(
        [ppl, "diff", old, new], ["node", DIFFER, old, new], rounds=9, allowed=(0, 1)
    )
    return [name, len(data) // 1000, 1000 * ours.cpu, 1000 * theirs.cpu, theirs.cpu / ours.cpu]


def main():
    options(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        ppl = installed(Path(folder))
        table(
            "One task renamed (target: twice as fast)",
            ["File", "kB", "ppl diff, CPU ms", "bpmn-js-differ, CPU ms", "Times as fast"],
            (row(ppl, *each, Path(folder)) for each in versions()),
        )


if __name__ == "__main__":
    main()
