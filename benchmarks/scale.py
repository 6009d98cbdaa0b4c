"""Large libraries: growth in time and memory, the gain from a second core, and the store."""

import tempfile
from pathlib import Path

from benchmarks.libraries import generate
from benchmarks.timing import PPL, options, processes, table

QUERY = ["--name", "mandatory-tasks", "--set"]


def growth(small, large, size):
    (one, two) = processes(
        *([PPL, "convert", small, "--to=nt", f"--jobs={n}"] for n in (1, 2)), rounds=1
    )
    (ten,) = processes([PPL, "convert", large, "--to=nt", "--jobs=2"], rounds=1)
    table(
        "Converting to N-Triples, validation included",
        ["Procedures", "Processes", "Wall s", "Peak MB of any process", "Ratio", "Target"],
        [
            [f"{size:,}", 1, one.wall, one.peak_mb, "", ""],
            [
                f"{size:,}",
                2,
                two.wall,
                two.peak_mb,
                f"{one.wall / two.wall:.2f} times as fast",
                "1.6",
            ],
            [
                *(f"{size * 10:,}", 2, ten.wall, ten.peak_mb),
                f"{ten.wall / two.wall:.1f} the time, {ten.peak_mb / two.peak_mb:.2f} the memory",
                "at most 12 and 2",
            ],
        ],
    )


def cores(folder, size):
    rows = []
    for command in ("validate", "check"):
        one, two = processes(*([PPL, command, folder, f"--jobs={n}"] for n in (1, 2)), rounds=1)
        rows.append([f"`ppl {command}`", one.wall, two.wall, one.wall / two.wall, two.peak_mb])
    header = ["Command", "One process, s", "Two, s", "Times as fast", "Peak MB"]
    table(f"Validating and checking {size:,} procedures", header, rows)


def store(scratch, size):
    made = generate(folder := scratch / "files", size, languages=("bpmn",))
    files = sum(path.is_file() for path in folder.rglob("*"))
    command = [
        PPL,
        "query",
        folder,
        "--store",
        scratch / "store",
        *QUERY,
        f"procedure={made[0].name}",
    ]
    (first,) = processes(command, rounds=1)
    (again,) = processes(command, rounds=3)
    edited = next(folder.rglob("*.bpmn"))
    edited.write_text(edited.read_text().replace("\n", "\n\n", 2))
    (changed,) = processes(command, rounds=1)
    table(
        f"A named query with `--store` on {files:,} files",
        ["Run", "Wall s", "Peak MB", "Share of the first", "Target"],
        [
            [name, run.wall, run.peak_mb, f"1/{first.wall / run.wall:.0f}", target]
            for name, run, target in (
                ("first", first, ""),
                ("unchanged", again, "1/20"),
                ("one file edited", changed, ""),
            )
        ],
    )


def main():
    parser = options(__doc__)
    parser.add_argument("--size", type=int, default=10_000, help="of the smaller library")
    size = parser.parse_args().size
    with tempfile.TemporaryDirectory() as name:
        small, large = Path(name, "small"), Path(name, "large")
        generate(small, size, seed=1)
        generate(large, size * 10, seed=2)
        growth(small, large, size)
        cores(small, size)
        store(Path(name), size)


if __name__ == "__main__":
    main()
