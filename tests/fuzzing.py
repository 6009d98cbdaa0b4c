"""Feeds the command mutations of our own examples. `python -m tests.fuzzing SECONDS [TARGET...]`.

Whatever the input, a command must end with a status and a message: no traceback, and no hang.
"""

import itertools
import random
import re
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path

import ppl_rdf
from tests.command import MODELS, PURCHASE, ppl

EXAMPLES = MODELS.parent
FILE = object()  # stands for the mutated file in a command
PATIENCE = 20  # seconds of CPU, after which a command counts as hung
INVOICE, PLANNING, COMPLIANCE = (
    MODELS / "invoice.bpmn",
    EXAMPLES / "planning",
    EXAMPLES / "compliance",
)
ODDITIES = [
    "",
    "\0",
    "\n",
    "(",
    ")",
    "[",
    '"',
    "'",
    "\\",
    "<",
    "-1",
    "1e999",
    "9" * 5000,
    "é語",
    "$",
    "?",
    "#",
]


def exported(source, language):
    return lambda: ppl_rdf.load(source).serialize(language)


def converting(*languages):
    return [["convert", FILE, "--to", language] for language in ("turtle", *languages)] + [
        ["check", FILE]
    ]


# For each: the file's name, what gives its text, and the commands to choose among.
TARGETS = {
    "spark": ("a.spark", PURCHASE.read_text, converting("spark", "bpmn", "psl", "kif")),
    "bpmn": ("a.bpmn", INVOICE.read_text, converting("bpmn", "pnml", "owl-s")),
    "pools": (
        "a.bpmn",
        (MODELS / "order.bpmn").read_text,
        [*converting("spark"), ["relations", FILE]],
    ),
    "hddl": ("a.hddl", (MODELS / "delivery.hddl").read_text, converting("spark")),
    "pddl": (
        "a.pddl",
        (PLANNING / "bridge-seed-domain.pddl").read_text,
        [["plan", FILE, PLANNING / "bridge-seed-4.pddl", "--budget=2000"]],
    ),
    "pnml": ("a.pnml", exported(EXAMPLES / "behaviour/shipping.bpmn", "pnml"), converting("bpmn")),
    "kif": ("a.kif", exported(PURCHASE, "kif"), converting("spark")),
    "turtle": ("a.ttl", exported(INVOICE, "turtle"), [*converting("bpmn"), ["validate", FILE]]),
    "starter": ("a.ttl", (EXAMPLES / "starter.ttl").read_text, converting("owl-s", "spark")),
    "owl-s": ("a.owls", exported(PURCHASE, "owl-s"), converting("spark")),
    "map": ("a.tsv", (COMPLIANCE / "map.tsv").read_text, [["map", COMPLIANCE, "--map", FILE]]),
    "rules": (
        "a.txt",
        (COMPLIANCE / "policy.rules").read_text,
        [["check", COMPLIANCE, "--rules", FILE]],
    ),
    "log": (
        "a.csv",
        (EXAMPLES / "runs/invoices.csv").read_text,
        [["replay", INVOICE, "--log", FILE]],
    ),
    "scenario": (
        "a.toml",
        (EXAMPLES / "runs/laptop-bought.toml").read_text,
        [["run", PURCHASE, "--scenario", FILE]],
    ),
}


def mutated(text, rng):
    """Drops, copies, swaps or replaces a few words, lines or bracketed parts."""
    for _ in range(rng.choice([1, 1, 2, 4])):
        pattern = rng.choice(
            [
                r"[\w$?.-]+",
                r"[\w$?.-]+",
                r".*\n",
                r"\([^()]*\)|\[[^][]*\]|<[^<>]*>|\"[^\"]*\"",
                r"\S",
            ]
        )
        parts = list(re.finditer(pattern, text))
        if parts:
            part, other = rng.choice(parts), rng.choice(parts)
            new = rng.choice(
                ["", part[0] * 2, other[0], other[0], part[0] + other[0], rng.choice(ODDITIES)]
            )
            text = text[: part.start()] + new + text[part.end() :]
    return text


def attempts(target, folder, first=0):
    """Runs one mutation after another, and yields its seed and what went wrong, if anything."""
    name, read, commands = TARGETS[target]
    text = read()

    def give_up(*_):
        raise AssertionError("hung")

    signal.signal(signal.SIGPROF, give_up)
    for seed in itertools.count(first):
        rng = random.Random(seed)
        (folder / name).write_text(mutated(text, rng), encoding="utf-8")
        command = [folder / name if word is FILE else word for word in rng.choice(commands)]
        signal.setitimer(signal.ITIMER_PROF, PATIENCE)
        try:
            ran = ppl(*command)
            fault = "refused with no message" if ran.status == 2 and not ran.err else ""
        except Exception:
            fault = traceback.format_exc(-3)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        yield seed, fault


def main(seconds, *targets):
    for target in targets or TARGETS:
        seen, started = set(), time.process_time()
        with tempfile.TemporaryDirectory() as folder:
            for seed, fault in attempts(target, Path(folder)):
                if (
                    fault
                    and (place := tuple(re.findall(r'File "(.*)", line (\d+)', fault))) not in seen
                ):
                    seen.add(place)
                    print(f"{target}, seed {seed}:\n{fault}", flush=True)
                if time.process_time() - started > float(seconds):
                    break
        print(f"{target}: {seed + 1} inputs, {len(seen)} faults", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
