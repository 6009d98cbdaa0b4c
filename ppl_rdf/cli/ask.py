"""Answer questions in plain English about procedures and their runs; without -q, as a prompt."""

import argparse
import io
import json
import sys
from collections.abc import Iterator
from contextlib import suppress

from ppl_rdf.cli import options, output
from ppl_rdf.dialog.conversation import Conversation
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.saving import refuse_overwrite


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    options.add_fixed(parser)
    parser.add_argument(
        "-q", "--question", action="append", help="a question or an instruction; may repeat"
    )
    parser.add_argument("--run", dest="trace", metavar="TRACE", help="a saved run to ask about")
    parser.add_argument("--case", metavar="NAME", help="which run, where the file holds several")
    parser.add_argument(
        "-o", "--output", metavar="TRACE", help="save the run with the instructions applied"
    )
    parser.add_argument("--json", action="store_true", help="print JSON, a line for each answer")


def run(arguments: argparse.Namespace) -> int:
    if not arguments.trace and (arguments.output or arguments.case):
        raise InputError.at("-o and --case are about a run; name one with --run")
    if arguments.output and arguments.case:
        raise InputError.at("-o saves one run, and would lose the others of a file with --case")
    if not arguments.question and "-" in arguments.sources:
        raise InputError.at("the model is on standard input, so give the question with -q")
    library = options.load(arguments)
    refuse_overwrite([arguments.output], library.inputs)
    trace = None
    if arguments.trace:
        from ppl_rdf.runs.reading import read_trace

        trace = read_trace(arguments.trace, library.catalog, arguments.case)
    conversation = Conversation(library.adviser, trace)
    for text in arguments.question or _prompt():
        try:
            answer = conversation.say(text)
        except InputError as fault:
            if arguments.question:
                raise
            output.report([fault])
            continue
        print(json.dumps(answer.to_json(), ensure_ascii=False) if arguments.json else answer)
        sys.stdout.flush()
        if answer.instruction and not arguments.output:
            output.report(["ppl: note: the change is not saved; -o TRACE would save it"])
    if arguments.output and conversation.run:
        from ppl_rdf.runs.writing import save_traces

        save_traces([conversation.run], library.catalog, arguments.output)
    return 1 if library.skipped else 0


def _prompt() -> Iterator[str]:
    """The lines of standard input, up to its end, an interrupt, or "quit"."""
    talking = sys.stdin.isatty()
    if talking:
        with suppress(ImportError):
            import readline  # noqa: F401  (gives `input` its history and editing)
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    with suppress(EOFError, KeyboardInterrupt):
        while (line := input("? " if talking else "").strip()).lower() not in ("quit", "exit"):
            if line:
                yield line
