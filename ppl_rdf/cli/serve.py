"""Serve the models as pages and linked data, with a read-only SPARQL endpoint at /sparql."""

import argparse
import math
from functools import partial

from ppl_rdf._util.processes import Limits
from ppl_rdf.cli import options
from ppl_rdf.cli.publish import add_presentation, presentation
from ppl_rdf.languages.files import STANDARD_INPUT
from ppl_rdf.web.server import serve, server_settings
from ppl_rdf.web.server.services import SERVICES


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    add_presentation(parser)
    parser.add_argument("--port", type=int, default=8000, metavar="N", help="0 takes a free one")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on")
    parser.add_argument("--no-reload", action="store_true", help="ignore changes to the sources")
    for service in SERVICES:
        if service.option:
            parser.add_argument(f"--{service.name}", action="store_true", help=service.option)
    access = parser.add_argument_group("access")
    for option, metavar, purpose in (
        ("--allow-origin", "ORIGIN", "let pages of this web origin read the server; * for all"),
        ("--allow-host", "NAME", "answer to this host name too, as behind a proxy"),
    ):
        access.add_argument(option, action="append", default=[], metavar=metavar, help=purpose)
    limits, usual = parser.add_argument_group("limits"), Limits()
    for option, metavar, default, purpose in (
        ("--timeout", "SECONDS", usual.seconds, "the deadline of a request"),
        ("--max-memory", "MB", usual.memory_mb, "the memory that a request may use"),
        ("--max-result", "MB", usual.result_mb, "the largest result"),
        ("--workers", "N", usual.workers, "how many requests run at once"),
    ):
        told = f"{purpose} (default {default})"
        limits.add_argument(option, type=_positive, default=default, metavar=metavar, help=told)


def run(arguments: argparse.Namespace) -> int:
    limits = Limits(
        arguments.timeout,
        math.ceil(arguments.max_memory),
        arguments.max_result,
        math.ceil(arguments.workers),
    )
    settings = server_settings(
        arguments.port,
        arguments.host,
        presentation(arguments),
        limits,
        arguments.allow_origin,
        arguments.allow_host,
        [each.name for each in SERVICES if each.option and getattr(arguments, each.name)],
    )
    if not arguments.no_reload and STANDARD_INPUT not in arguments.sources:
        settings = settings._replace(watched=options.project(arguments).inputs)
    serve(partial(options.load, arguments), settings)
    return 0


def _positive(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not 0 < float(text) < 1e9:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number")
    return float(text)
