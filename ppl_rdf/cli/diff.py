"""Say what changed between two versions, in any two languages. Exits 1 if anything did."""

import argparse
import json
from dataclasses import asdict

from ppl_rdf.cli import options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="a file or a folder")
    parser.add_argument("new", metavar="NEW")
    parser.add_argument("--json", action="store_true", help="print JSON")
    options.add_reading(parser)


def run(arguments: argparse.Namespace) -> int:
    old, new = (options.load(arguments, [each]) for each in (arguments.old, arguments.new))
    changes = old.diff(new)
    if arguments.json:
        print(json.dumps({"changes": [asdict(change) for change in changes]}, ensure_ascii=False))
    else:
        print("".join(f"{change}\n" for change in changes), end="")
    return 1 if changes or old.skipped or new.skipped else 0
