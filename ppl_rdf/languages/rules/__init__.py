"""Rule files: reading them, checking a library against them, and reports for other tools."""

from collections.abc import Iterable, Sequence

from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.rules import check
from ppl_rdf.behaviour.rules.policy import Rule
from ppl_rdf.behaviour.rules.report import RulesReport
from ppl_rdf.behaviour.verdicts import BUDGET
from ppl_rdf.graph.mapping.mappings import UserOntologies
from ppl_rdf.languages.files import read_text
from ppl_rdf.languages.rules.parser import read_rules
from ppl_rdf.languages.rules.resolver import Resolver
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import Diagnostic, InputError, errors_in, in_file
from ppl_rdf.model.sources import Procedure


def check_rules(
    catalog: Catalog,
    files: Sequence[str],
    knowledge: UserOntologies,
    procedures: Iterable[Procedure] | None = None,
    budget: int | None = None,
) -> RulesReport:
    """The verdict on each rule in the files, from all its starts or from those that are given.

    Raises one `InputError` for the rules that cannot be read, or that name nothing.
    """
    if not files:
        raise InputError.at("name a file of rules, or list one in a ppl.toml")
    calls = CallSummaries(catalog, BUDGET if budget is None else budget)
    resolver = Resolver(calls, knowledge.taxonomy, knowledge.prefixes)
    rules: list[Rule] = []
    errors: list[Diagnostic] = []
    for file in dict.fromkeys(files):
        with errors_in(file):
            statements = read_rules(read_text(file))
        for statement in statements:
            try:
                rules.append(resolver.rule(statement, file))
            except InputError as fault:
                errors += in_file(fault.diagnostics, file)
    if errors:
        raise InputError(*errors)
    only = [procedure.ref for procedure in procedures or ()]
    return check.check_rules(calls, rules, resolver.agents.agent, only)
