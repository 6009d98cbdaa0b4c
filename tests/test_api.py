"""The API page lists what is public, the manual uses nothing else, and released paths stay."""

import ast
import builtins
import doctest
import re
from importlib import import_module

import pytest

import ppl_rdf
from tests.external import ROOT
from tests.test_docs import PAGES

API = (ROOT / "docs/api.md").read_text(encoding="utf-8")
PUBLIC = {
    package: re.findall(r"`(\w+)`", names)
    for package, names in re.findall(r"^\| `(ppl_rdf[\w.]*)` \|[^|]*\|(.*)", API, re.M)
}

# What the manual of 0.2.0 takes from modules inside the public packages.
RELEASED = {
    "agents.joint.learning": "learn",
    "agents.joint.rounds": "play_together",
    "agents.kqml.answering": "Agent",
    "agents.mcp": "server",
    "bulk.corpus": "Corpus",
    "bulk.store": "Store",
    "dialog.conversation": "Conversation",
    "graph.remote": "Endpoint push",
    "languages.project": "Project",
    "languages.rules.reports": "junit shacl",
    "model.conditions": "And Answer Atom Exists ForAll Not Or When",
    "model.diagnostics": "InputError",
    "model.terms": "Compound Constant Symbol Variable",
    "runs.executor": "Executor",
    "runs.logs": "read_log",
    "runs.outside": "Call Result",
    "runs.playing": "play",
    "runs.reading": "read_trace",
    "runs.replay": "replay",
    "runs.scenario": "read_scenario",
    "runs.writing": "save_traces",
    "web.publishing": "publish",
}


def used_names(text):
    """The dotted names of the package that a page imports, uses in an example, or mentions."""
    examples = [each.source for each in doctest.DocTestParser().get_examples(text)]
    for node in ast.walk(ast.parse("".join(examples))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("ppl_rdf"):
            yield from (f"{node.module}.{each.name}" for each in node.names)
    inline = re.findall(r"`([^`\n]+)`", text)
    yield from re.findall(r"\bppl_rdf(?:\.\w+)+", "\n".join([*examples, *inline]))


def private_names(text):
    public = {*PUBLIC, *(f"{package}.{name}" for package in PUBLIC for name in PUBLIC[package])}
    return sorted(set(used_names(text)) - public)


@pytest.mark.parametrize("package", PUBLIC)
def test_the_page_lists_exactly_what_a_package_exports(package):
    module = import_module(package)
    assert PUBLIC[package] == sorted(module.__all__) != []
    assert [name for name in module.__all__ if not hasattr(module, name)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manual_uses_only_public_names(page):
    assert private_names(page.read_text(encoding="utf-8")) == []


def test_a_private_name_in_a_page_is_noticed():
    page = """
>>> from ppl_rdf.runs import play, engine
>>> import ppl_rdf.cli
>>> ppl_rdf.saving.save_file

Call `ppl_rdf.load()`, or `ppl_rdf.loader.read_library()`.
"""
    private = ["cli", "loader.read_library", "runs.engine", "saving.save_file"]
    assert private_names(page) == [f"ppl_rdf.{name}" for name in private]


def test_the_page_names_methods_that_exist():
    table = API.partition("| To | `Library` has |")[2].partition("\n\n")[0]
    methods = set(re.findall(r"`(\w+)`", table))
    assert {"publish", "serve", "push"} <= methods <= set(dir(ppl_rdf.Library))


def test_the_page_has_every_error_under_its_base():
    bases = dict(re.findall(r"^\| `(\w+Error)` \| `(\w+)` \|", API, re.M))
    assert {*bases, "PplError"} == {name for name in ppl_rdf.__all__ if name.endswith("Error")}
    for name, base in bases.items():
        error = getattr(ppl_rdf, name)
        assert issubclass(error, ppl_rdf.PplError)
        assert issubclass(error, getattr(ppl_rdf, base, None) or getattr(builtins, base))


@pytest.mark.parametrize("path", RELEASED)
def test_a_released_path_still_defines_its_names(path):
    module = import_module(f"ppl_rdf.{path}")
    assert {getattr(module, name).__module__ for name in RELEASED[path].split()} == {
        module.__name__
    }
