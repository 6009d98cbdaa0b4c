"""No module imports itself by way of others, even inside a function. Types alone do not count."""

from graphlib import CycleError, TopologicalSorter

import grimp
import pytest


def imports():
    graph = grimp.build_graph("ppl_rdf", exclude_type_checking_imports=True, cache_dir=None)
    return {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}


def test_there_is_no_import_cycle():
    TopologicalSorter(imports()).prepare()


def test_a_cycle_would_be_found():
    graph = imports()
    graph["ppl_rdf.behaviour.game.moves"].add("ppl_rdf.behaviour.analysis")
    with pytest.raises(CycleError):
        TopologicalSorter(graph).prepare()
