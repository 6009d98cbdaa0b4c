"""Rule files: reading them, checking a library against them, and reports for other tools."""

from collections.abc import Iterable, Mapping, Sequence

from ppl_rdf.behaviour.analysis import Analysis
from ppl_rdf.behaviour.rules.policy import Rule
from ppl_rdf.behaviour.rules.report import RulesReport
from ppl_rdf.graph.mapping.mappings import UserOntologies
from ppl_rdf.languages.files import read_text
from ppl_rdf.languages.rules.parser import read_rules
from ppl_rdf.languages.rules.resolver import Resolver
from ppl_rdf.model.diagnostics import Diagnostic, InputError, errors_in, in_file
from ppl_rdf.model.sources import Procedure


def check_rules(
    analysis: Analysis,
    files: Sequence[str],
    knowledge: UserOntologies,
    procedures: Iterable[Procedure] | None = None,
    external: Sequence[str] = (),
) -> RulesReport:
    """The verdict on each rule in the files, from all its starts or from those that are given.

    A missing callee whose name fits one of the `external` patterns is taken to break no rule.
    Raises one `InputError` for the rules that cannot be read, or that name nothing.
    """
    if not files:
        raise InputError.at("name a file of rules, or list one in a ppl.toml")
    texts = {file: read_text(file) for file in dict.fromkeys(files)}
    return check_rule_texts(analysis, texts, knowledge, procedures, external)


def check_rule_texts(
    analysis: Analysis,
    texts: Mapping[str, str],
    knowledge: UserOntologies,
    procedures: Iterable[Procedure] | None = None,
    external: Sequence[str] = (),
) -> RulesReport:
    """The same as `check_rules`, for texts, each under the name that messages give as its file."""
    resolver = Resolver(analysis, knowledge.taxonomy, knowledge.prefixes, external)
    only = [procedure.ref for procedure in procedures or ()]
    return analysis.check_rules(_resolved(resolver, texts), resolver.agents.agent, only)


def load_rules(analysis: Analysis, files: Sequence[str], knowledge: UserOntologies) -> list[Rule]:
    """The rules in some files, with their names resolved."""
    resolver = Resolver(analysis, knowledge.taxonomy, knowledge.prefixes)
    return _resolved(resolver, {file: read_text(file) for file in files})


def _resolved(resolver: Resolver, texts: Mapping[str, str]) -> list[Rule]:
    rules: list[Rule] = []
    errors: list[Diagnostic] = []
    for file, text in texts.items():
        with errors_in(file):
            statements = read_rules(text)
        for statement in statements:
            try:
                rules.append(resolver.rule(statement, file))
            except InputError as fault:
                errors += in_file(fault.diagnostics, file)
    if errors:
        raise InputError(*errors)
    return rules
