"""HDDL to Turtle, beside unified-planning's parse alone."""

import sys
import warnings
from statistics import median

import ppl_rdf
from benchmarks.timing import PPL, SHARED, cpu_seconds, options, processes, table

TARGET = 20
PARSE = "import sys, unified_planning.io as io; io.PDDLReader().parse_problem(sys.argv[1])"


def domains(checkouts):
    if not checkouts:
        return [SHARED / "corpora" / "hddl" / "snake" / "domain.hddl"]
    folders = sorted((checkouts / "ipc2020-domains").glob("*-order/*"))
    return [min(folder.glob("*domain.hddl")) for folder in folders if folder.is_dir()]


def measure(domain):
    """Our seconds and theirs, or None if they cannot read the domain."""
    from unified_planning.io import PDDLReader

    reader = PDDLReader()
    try:
        (theirs,) = cpu_seconds(lambda: reader.parse_problem(str(domain)), rounds=2)
    except Exception:  # it has no one kind of error for a domain that it cannot read
        return None
    return *cpu_seconds(lambda: ppl_rdf.load(domain).serialize(), rounds=3), theirs


def main():
    files = domains(options(__doc__).parse_args().checkouts)
    warnings.simplefilter("ignore")
    times = {file: pair for file in files if (pair := measure(file))}
    ratios = sorted(theirs / ours for ours, theirs in times.values())
    ours, theirs = map(sum, zip(*times.values(), strict=True))
    typical = sorted(times, key=times.get)[len(times) // 2]
    convert, parse = processes(
        [PPL, "convert", typical], [sys.executable, "-c", PARSE, typical], rounds=3
    )
    rows = [
        (f"{len(times)} of {len(files)} domains, in process", ours, theirs, theirs / ours, TARGET),
        ("the median domain", "", "", median(ratios), TARGET),
        ("the worst domain", "", "", ratios[0], TARGET),
        (
            "one domain, as a process, validated",
            convert.cpu,
            parse.cpu,
            parse.cpu / convert.cpu,
            "",
        ),
    ]
    header = ["Job", "ppl, s", "unified-planning, s", "Times as fast", "Target"]
    table("HDDL to Turtle, in CPU time", header, rows)


if __name__ == "__main__":
    main()
