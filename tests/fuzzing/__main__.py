"""Feeds each parser mutations of our own examples, and keeps the inputs that show a fault."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from tests.fuzzing.attempts import attempts, place
from tests.fuzzing.targets import TARGETS

parser = argparse.ArgumentParser("python -m tests.fuzzing", description=__doc__)
parser.add_argument("seconds", type=float, help="CPU time for each target")
parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
parser.add_argument("--seed", type=int, default=0)
arguments = parser.parse_args()

faults = 0
for name in arguments.targets or TARGETS:
    target, seen, started = TARGETS[name], set(), time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        for tried, (text, fault) in enumerate(attempts(target, Path(folder), arguments.seed), 1):
            if fault and place(fault) not in seen:
                seen.add(place(fault))
                kept = Path(tempfile.mkdtemp(prefix=f"fuzzed-{name}-"), target.file)
                kept.write_bytes(text.encode())
                print(f"{kept}:\n{fault}", flush=True)
            if time.process_time() - started > arguments.seconds:
                print(f"{name}: {tried} inputs, {len(seen)} faults", flush=True)
                break
    faults += len(seen)
sys.exit(bool(faults))
