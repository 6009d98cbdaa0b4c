"""Large libraries: growth in CPU time and memory, the gain from a second core, and the store."""

import subprocess
import sys
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

from benchmarks.libraries import generate
from benchmarks.timing import PPL, options, processes, table

QUERY = ["--name", "mandatory-tasks", "--set"]
LIBRARIES = {"SPARK-L": ("spark",), "BPMN": ("bpmn",), "mixed": ("spark", "bpmn", "hddl")}
COMMANDS = ("check", "validate", "convert")
RULES = """
every "pay*" is preceded by "approve*"
every "approve*" is followed by "archive*"
"send*" occurs at most once
"reject*" and "sign*" never occur together
no "refund*" occurs
"""
SHAPES = """@prefix sh: <http://www.w3.org/ns/shacl#> .
@prefix ppl: <https://w3id.org/ppl-rdf/ontology#> .
[] sh:targetClass ppl:Task ;
    sh:property [ sh:path ( ppl:calls ppl:possibleTask ) ; sh:maxCount 12 ] .
[] sh:targetClass ppl:Procedure ; sh:sparql [ sh:message "is called twice" ; sh:select '''
    PREFIX ppl: <https://w3id.org/ppl-rdf/ontology#>
    SELECT $this { ?a ppl:calls $this . ?b ppl:calls $this . FILTER(STR(?a) < STR(?b)) }''' ] .
"""
# Runs the command, and prints the share of its CPU time that the main process used.
MAIN_SHARE = """
import os, sys, ppl_rdf.cli, ppl_rdf._util.gc
ppl_rdf._util.gc.relax_gc()
sys.stdout = sys.stderr = open(os.devnull, "w")
ppl_rdf.cli.main(sys.argv[1:])
print(sum(os.times()[:2]) / sum(os.times()[:4]), file=sys.__stdout__)
"""


def growth(scratch, steps):
    """Ten times the procedures, with the default number of processes."""

    def rows():
        for name, size in steps:
            folders = [scratch / f"{name}-{n}" for n in (size, 10 * size)]
            for folder, n in zip(folders, (size, 10 * size), strict=True):
                if not folder.exists():
                    generate(folder, n, seed=1, languages=LIBRARIES[name])
            for command in COMMANDS:
                runs = ([PPL, command, folder] for folder in folders)
                one, ten = processes(*runs, rounds=3 if size < 1000 else 1)
                ratios = ten.cpu / one.cpu, one.peak_mb, ten.peak_mb
                yield [name, f"{size:,}", f"`{command}`", one.cpu, ten.cpu, *ratios]

    header = ["Library", "Procedures", "Command", "CPU s", "Ten times as many", "Ratio"]
    title = "Growth: the target is at most 11 times the CPU"
    table(title, [*header, "Peak MB of any process", "Ten times as many"], rows())


def write_map(made, file):
    """Ties each task of the diagrams to a class for its verb."""
    names = {task.words for each in made if each.language == "bpmn" for task in each.tasks}
    rows = (f"{' '.join(words)}\ttask\turn:verb:{words[0]}\n" for words in sorted(names))
    file.write_text("".join(["subject_label\tsubject_category\tobject_id\n", *rows]))
    return f"--map={file}"


def cores(scratch, size):
    folder, export, exports = (scratch / name for name in ("models", "all.ttl", "exports"))
    mapped = write_map(generate(folder, size, seed=1), scratch / "map.tsv")
    (rules := scratch / "policy.rules").write_text(RULES)
    (shapes := scratch / "shapes.ttl").write_text(SHAPES)
    subprocess.run([PPL, "convert", folder, "-o", export], check=True)
    exports.mkdir()
    for unit in folder.iterdir():
        target = exports / f"{unit.name}.ttl"
        subprocess.run([PPL, "convert", unit, "--root", folder, "-o", target], capture_output=True)

    def rows():
        for name, *words in (
            *((f"`{command}`", command, folder) for command in COMMANDS),
            ("`convert --to nt --map`", "convert", folder, "--to=nt", mapped),
            ("`check --rules`", "check", folder, "--rules", rules),
            ("`validate --shapes`", "validate", folder, "--shapes", shapes),
            *((f"`{command}` of one export", command, export) for command in COMMANDS),
            ("`check` of an export of each folder", "check", exports),
        ):
            runs = ([PPL, *words, f"--jobs={n}"] for n in (1, 2))
            one, two = processes(*runs, rounds=1, allowed=(0, 1))
            share = subprocess.check_output([sys.executable, "-c", MAIN_SHARE, *words, "--jobs=2"])
            costs = two.cpu / one.cpu, f"{float(share):.0%}", two.peak_mb
            yield [name, one.wall, two.wall, one.wall / two.wall, *costs]

    header = ["Command", "One process, wall s", "Two", "Times as fast", "Times the CPU"]
    title = f"Two cores against one, on {size:,} procedures: the target is 1.6 times as fast"
    table(title, [*header, "CPU in the main process", "Peak MB"], rows())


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
    parser.add_argument("--size", type=int, default=5000, help="of the libraries that grow most")
    parser.add_argument("--part", action="append", choices=("growth", "large", "cores", "store"))
    arguments = parser.parse_args()
    size = arguments.size
    parts = {
        "growth": partial(growth, steps=[*product(LIBRARIES, (size * 3 // 50, size // 5))]),
        "large": partial(growth, steps=[("SPARK-L", size)]),
        "cores": partial(cores, size=size),
        "store": partial(store, size=2 * size),
    }
    for part in arguments.part or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(scratch))


if __name__ == "__main__":
    main()
