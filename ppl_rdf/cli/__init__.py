"""The `ppl` command. Each subcommand is a module with `configure(parser)` and `run(arguments)`.

Exit 0 is success, 1 a finding, 2 unusable input, and 70 a fault of our own.
"""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module

from ppl_rdf import __version__
from ppl_rdf._util.gc import relax_gc
from ppl_rdf.cli.terminal import guarded_streams

CRASHED = 70  # EX_SOFTWARE of sysexits.h

COMMANDS = {
    "convert": "write models as RDF, or in another language",
    "validate": "validate models against the SHACL shapes",
    "query": "run a SPARQL query, or a named one",
    "diff": "say what changed between two versions",
    "check": "find deadlocks and other faults, and enforce rules",
    "relations": "say what may, must and cannot happen",
    "uses": "say what uses a topic, form, message or the like",
    "map": "start a table that ties labels to your ontology",
    "reason": "check consistency and classify, with HermiT",
    "draw": "draw a procedure or the call graph",
    "publish": "write a static linked-data site",
    "serve": "serve the site and a SPARQL endpoint",
    "push": "load the graph into a store",
    "ask": "answer a question in plain words",
    "find": "search for procedures",
    "run": "execute a procedure",
    "decide": "evaluate a DMN decision",
    "replay": "replay an event log against a model",
    "learn": "propose revised procedures from traces",
    "plan": "find an optimal plan for a PDDL problem",
    "mcp": "offer the models to an assistant, as MCP tools",
}


def command() -> int:
    """`main` as the whole of a process, which ends without Python taking each module apart."""
    status: list[int] = []
    atexit.register(_leave, status)  # the first to be registered runs last
    status.append(main())
    return status[0]


def _leave(status: Sequence[int]) -> None:
    if status:  # else `main` raised, and Python knows the status
        with suppress(OSError, ValueError):
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status[0])


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        _own_the_process()
    with guarded_streams():
        return _run(argv)


def _run(argv: Sequence[str] | None) -> int:
    from ppl_rdf.cli.output import report  # not before the collector is relaxed
    from ppl_rdf.model.diagnostics import InputError, PplError, error

    try:
        arguments = _parse(sys.argv[1:] if argv is None else argv)
        status = int(arguments.run(arguments))
        sys.stdout.flush()
    except PplError as fault:
        report(fault.diagnostics if isinstance(fault, InputError) else [error(str(fault))])
        return 2
    except MemoryError:
        print("ppl: error: out of memory; see docs/scale.md for large libraries", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        if argv is None:  # an orderly exit waits for ever on a pool that was stopped as it closed
            os._exit(130)
        return 130
    except OSError as fault:
        if argv is None:  # Python flushes again as it exits, and must not complain twice
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(fault, BrokenPipeError):
            return 141
        print(f"{fault.filename or 'ppl'}: error: {fault.strerror or fault}", file=sys.stderr)
        return 2
    except Exception as fault:
        if os.environ.get("PPL_DEBUG"):
            raise
        print(_crash(fault), file=sys.stderr)
        return CRASHED
    return status


def _crash(fault: Exception) -> str:
    from traceback import extract_tb

    frame = extract_tb(fault.__traceback__)[-1]
    return (
        f"ppl: internal error: {type(fault).__name__}: {fault} "
        f"({os.path.basename(frame.filename)}, line {frame.lineno})\n"
        f"This is a bug in ppl-rdf {__version__}, and says nothing of your models. "
        "PPL_DEBUG=1 prints a traceback to report."
    )


def _own_the_process() -> None:
    relax_gc()
    atexit.register(gc.freeze)  # else Python visits every object once more as it exits
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # the caller closed it
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    """Parses with only the chosen command's module imported."""
    if argv and argv[0] in COMMANDS:
        chosen = import_module(f"{__name__}.{argv[0]}")
        # With no width, argparse imports shutil to ask the terminal, even if it prints nothing.
        layout = partial(argparse.HelpFormatter, width=None if {"-h", "--help"} & {*argv} else 78)
        parser = argparse.ArgumentParser(
            f"ppl {argv[0]}", description=chosen.__doc__, formatter_class=layout
        )
        chosen.configure(parser)
        parser.set_defaults(run=chosen.run)
        # Only files on both sides of an option need the slower parse, which lays out the usage.
        arguments, rest = parser.parse_known_args(argv[1:])
        return parser.parse_intermixed_args(argv[1:]) if rest else arguments
    parser = argparse.ArgumentParser("ppl", description="Process models as one knowledge graph.")
    parser.add_argument("--version", action="version", version=f"ppl-rdf {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        commands.add_parser(name, help=purpose)
    return parser.parse_args(argv or ["--help"])
