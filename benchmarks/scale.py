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
                "at most 11 and 2",
            ],
        ],
    )


def write_map(made, file):
    """Ties each task of the diagrams to a class for its verb."""
    names = {task.words for each in made if each.language == "bpmn" for task in each.tasks}
    rows = (f"{' '.join(words)}\ttask\turn:verb:{words[0]}\n" for words in sorted(names))
    file.write_text("".join(["subject_label\tsubject_category\tobject_id\n", *rows]))
    return f"--map={file}"


def cores(folder, size, mapped):
    rows = []
    for name, *words in (
        ("`ppl validate`", "validate"),
        ("`ppl check`", "check"),
        ("`ppl convert --map`", "convert", "--to=nt", mapped),
    ):
        one, two = processes(*([PPL, *words, folder, f"--jobs={n}"] for n in (1, 2)), rounds=1)
        rows.append([name, one.wall, two.wall, one.wall / two.wall, two.peak_mb])
    header = ["Command", "One process, s", "Two, s", "Times as fast", "Peak MB"]
    table(f"Two cores against one, on {size:,} procedures", header, rows)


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
        write_map(made, scratch / "files.tsv"),
    ]
    (first,) = processes(command, rounds=1)
    (again,) = processes(command, rounds=3)
    edited = next(folder.rglob("*.bpmn"))
    edited.write_text(edited.read_text().replace("\n", "\n\n", 2))
    (changed,) = processes(command, rounds=1)
    table(
        f"A named query with `--store` and a map, on {files:,} files",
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
        mapped = write_map(generate(small, size, seed=1), Path(name, "small.tsv"))
        generate(large, size * 10, seed=2)
        growth(small, large, size)
        cores(small, size, mapped)
        store(Path(name), size)


if __name__ == "__main__":
    main()
