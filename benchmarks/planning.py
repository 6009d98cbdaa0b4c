"""`ppl plan` beside Fast Downward's blind and LM-cut searches, as whole processes."""

import contextlib
import importlib.util
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import PPL, ROOT, SHARED, options, processes, table

EXAMPLES = ROOT / "examples" / "planning"
PROVED_IMPOSSIBLE = (1, 11)  # our exit code, and Fast Downward's
HEADER = ["Problem", "ppl, s", "Blind, s", "LM-cut, s", "Times as fast as the better", "Target"]


def row(name, ours, theirs, target, rounds):
    """Fast Downward may need its own encoding of the problem."""
    home = Path(importlib.util.find_spec("up_fast_downward").origin).parent
    downward = [sys.executable, home / "downward" / "fast-downward.py", *theirs, "--search"]
    commands = [[PPL, "plan", *ours], [*downward, "astar(blind())"], [*downward, "astar(lmcut())"]]
    runs = processes(*commands, rounds=rounds, allowed=(0, *PROVED_IMPOSSIBLE))
    ppl, blind, lmcut = (run.cpu for run in runs)
    return name, ppl, blind, lmcut, min(blind, lmcut) / ppl, target


def talk_rows():
    for problem in sorted({*EXAMPLES.glob("bridge-*-?.pddl"), *EXAMPLES.glob("puzzle-*[12].pddl")}):
        ours = [EXAMPLES / f"{problem.stem.rpartition('-')[0]}-domain.pddl", problem]
        theirs = [file.with_name(file.name.replace("seed", "cost")) for file in ours]
        yield row(problem.stem, ours, theirs, "1, then 2", rounds=3)


def other_rows():
    board = (EXAMPLES / "puzzle-hard1.pddl").read_text()
    swapped = board.replace("(at t8 c0)", "(at t6 c0)").replace("(at t6 c2)", "(at t8 c2)")
    Path("unsolvable.pddl").write_text(swapped)
    files = [EXAMPLES / "puzzle-domain.pddl", "unsolvable.pddl"]
    yield row("an unsolvable board", files, files, "", rounds=1)
    for problem in sorted((SHARED / "corpora" / "pddl").glob("*/p*.pddl")):
        files = [problem.with_name("domain.pddl"), problem]
        rounds = 1 if problem.stem == "pfile3" else 3
        yield row(f"{problem.parent.name} {problem.stem}", files, files, "", rounds)


def main():
    options(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        table("Bridges and boards, in CPU time", HEADER, talk_rows())
        table("Other problems, in CPU time", HEADER, other_rows())


if __name__ == "__main__":
    main()
