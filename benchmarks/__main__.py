"""Runs every benchmark, or those named, each in a process of its own, and prints Markdown."""

import subprocess
import sys
from pathlib import Path

from benchmarks.timing import ROOT, options

SUPPORT = ("__init__", "__main__", "libraries", "timing")
TOPICS = sorted(p.stem for p in Path(__file__).parent.glob("*.py") if p.stem not in SUPPORT)

parser = options(__doc__)
parser.add_argument("topics", nargs="*", metavar="TOPIC", help=", ".join(TOPICS))
arguments = parser.parse_args()
passed_on = ["--checkouts", str(arguments.checkouts.resolve())] if arguments.checkouts else []
failed = []
for topic in arguments.topics or TOPICS:
    print(f"\n## {topic}", flush=True)
    if subprocess.run(
        [sys.executable, "-m", f"benchmarks.{topic}", *passed_on], cwd=ROOT
    ).returncode:
        failed.append(topic)
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
