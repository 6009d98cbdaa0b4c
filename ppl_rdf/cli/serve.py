"""Serve the models as pages and linked data, with a read-only SPARQL endpoint at /sparql."""

import argparse
import math
import os
from functools import partial

from ppl_rdf._util.processes import Limits
from ppl_rdf.cli import options
from ppl_rdf.cli.publish import add_presentation, presentation
from ppl_rdf.languages.files import STANDARD_INPUT
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.web import needs_extra
from ppl_rdf.web.server.origins import Access, web_origin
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
    if not hasattr(os, "fork"):
        raise InputError.at("serving needs Linux, macOS or WSL; ppl publish works here")
    with needs_extra("Serving"):
        from ppl_rdf.web.server.app import Settings, serve

    hosts = (arguments.host, *arguments.allow_host)
    fixed = arguments.no_reload or STANDARD_INPUT in arguments.sources
    settings = Settings(
        arguments.host,
        arguments.port,
        Limits(
            arguments.timeout,
            math.ceil(arguments.max_memory),
            arguments.max_result,
            math.ceil(arguments.workers),
        ),
        Access(tuple(map(web_origin, arguments.allow_origin)), tuple(map(str.lower, hosts))),
        presentation(arguments),
        [each for each in SERVICES if not each.option or getattr(arguments, each.name)],
        () if fixed else options.inputs(arguments),
    )
    serve(partial(options.load, arguments), settings)
    return 0


def _positive(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not 0 < float(text) < 1e9:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number")
    return float(text)
