"""Run a SPARQL 1.1 query, or a named one, over process models, exported RDF or a store."""

import argparse
from contextlib import ExitStack
from typing import TYPE_CHECKING

from ppl_rdf.bulk.dispatch import reading_remarks
from ppl_rdf.cli import options, output
from ppl_rdf.graph.sparql.named import find_query, named_queries
from ppl_rdf.graph.sparql.results import Result, Table, json_text
from ppl_rdf.graph.wordings import language_tag
from ppl_rdf.languages.files import read_text
from ppl_rdf.model.diagnostics import InputError, Severity, warning

if TYPE_CHECKING:
    from ppl_rdf.bulk.store import Store


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("-q", "--query", metavar="SPARQL", help="ppl: and rdfs: are predefined")
    what.add_argument("-f", "--file", help="a file that holds the query")
    what.add_argument("--name", help="a named query")
    what.add_argument("--list", action="store_true", help="describe the named queries")
    what.add_argument("--show", metavar="NAME", help="print a named query")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        type=options.setting,
        metavar="VAR=VALUE",
        help="give a variable of a named query a name or an IRI",
    )
    parser.add_argument(
        "--format",
        choices=("table", "csv", "raw-csv", "json"),
        default="table",
        help="csv keeps text from becoming a spreadsheet formula; raw-csv is exactly W3C's",
    )
    parser.add_argument("--endpoint", metavar="URL", help="ask this SPARQL endpoint, not SRC")
    parser.add_argument(
        "--store", metavar="DIR", help="keep the graph here, and redo only what changed"
    )
    options.add_align(parser)
    options.add_workers(parser, "making a --store")
    parser.add_argument("--allow-service", action="store_true", help="let SERVICE use the network")


def run(arguments: argparse.Namespace) -> int:
    if arguments.list:
        for query in named_queries().values():
            print(f"{query.name:<17} {query.question}")
            if query.variables:
                print(f"{'':<18}  --set {', '.join(query.variables)}")
        return 0
    if arguments.show is not None:
        print(find_query(arguments.show).text, end="")
        return 0
    if arguments.set and not arguments.name:
        raise InputError.at("--set is for named queries; in your own, use VALUES")
    if len(dict(arguments.set)) < len(arguments.set):
        raise InputError.at("--set gives one variable two values; ask once for each")
    if arguments.align is not None and (arguments.store or arguments.endpoint):
        raise InputError.at("--align works on the sources in memory; for a store, push --align")
    text = arguments.query if arguments.file is None else read_text(arguments.file)
    if arguments.endpoint:
        _show(_remote(arguments, text), arguments.format)
        return 0
    with ExitStack() as stack:
        asked = (
            stack.enter_context(_store(arguments)) if arguments.store else options.load(arguments)
        )
        if text is None:
            result = asked.named_query(arguments.name, **dict(arguments.set))
        else:
            result = asked.query(text, allow_service=arguments.allow_service)
    if arguments.store:
        output.report(reading_remarks(asked))
    for fault in [each for each in asked.diagnostics if each.severity is Severity.ERROR][:1]:
        message = "this graph is malformed, so nothing is derived from it and rows may be missing"
        output.report([warning(f"{message}; `ppl validate` says why", file=fault.file)])
    _show(result, arguments.format)
    return 1 if asked.skipped else 0


def _store(arguments: argparse.Namespace) -> "Store":
    from ppl_rdf.bulk.store import Store

    what = options.project(arguments), options.reading(arguments)
    return Store(
        arguments.store, *what, arguments.jobs, arguments.scheduler, progress=output.progress()
    )


def _remote(arguments: argparse.Namespace, text: str | None) -> Result:
    from ppl_rdf.graph.remote import Endpoint

    if arguments.sources:
        raise InputError.at("give either sources or --endpoint")
    endpoint = Endpoint(
        arguments.endpoint, lang=language_tag(arguments.lang) if arguments.lang else ""
    )
    if text is None:
        return endpoint.named_query(arguments.name, **dict(arguments.set))
    return endpoint.query(text)


def _show(result: Result, form: str) -> None:
    text = _formatted(result, form)
    if form.endswith("csv"):
        output.emit([text])
    else:
        print(text, end="")


def _formatted(result: Result, form: str) -> str:
    match result, form:
        case _, "json":
            return json_text(result) + "\n"
        case bool(), _:
            return f"{result}\n".lower()
        case Table() as table, "csv" | "raw-csv":
            return table.csv(raw=form == "raw-csv")
        case _:
            return f"{result}\n"
