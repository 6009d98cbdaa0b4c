"""Predicates of one name in two packages are two predicates."""

import pytest

import ppl_rdf
from ppl_rdf.model.conditions import Atom, condition_text
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.runs import Executor
from tests.command import ppl
from tests.runs.test_executor import done

FILES = {
    "shop": """exportall: {defpredicate (Ready)} {defpredicate (Open)} {defpredicate (Member $x $y)}
        {defprocedure Open cue: [do: (open)] body: [conclude: (Ready) conclude: (Open)]}
        {defprocedure Sell cue: [newfact: (Ready)] body: [do: (sell)]}""",
    "oven": """{defpredicate (Ready)}
        {defprocedure Bake cue: [newfact: (Ready)] body: [do: (bake)]}
        {defprocedure Heat cue: [achieve: (Ready)] body: [do: (heat)]}
        {defprocedure Warm cue: [do: (warm)] body: [achieve: (Ready)]}
        {defprocedure Look cue: [do: (look)]
          body: [select: (Ready) [do: (hot)] (and (shop.Ready) (Member 1 [1])) [do: (cold)]]}""",
    "buyer": """importall: shop
        {defprocedure Buy cue: [do: (buy)] body: [wait: (and (Ready) (shop.Open)) [do: (pay)]]}""",
}


@pytest.fixture
def catalog(tmp_path):
    for name, text in FILES.items():
        (tmp_path / f"{name}.spark").write_text(text)
    return ppl_rdf.load(tmp_path).catalog


def test_each_file_means_its_own(catalog):
    executor = Executor(catalog)
    for goal in ("(open)", "(look)", "(warm)", "(buy)"):
        executor.do(goal)
        trace = executor.run()
    assert done(trace, catalog) == ["sell", "cold", "heat", "pay"]
    assert set(map(condition_text, trace.beliefs)) == {"(shop.Ready)", "(Open)"}


def test_a_fact_from_outside_must_say_which(catalog, tmp_path):
    with pytest.raises(InputError, match=r"could be oven\.Ready or shop\.Ready"):
        Executor(catalog).tell("(Ready)")
    out = ppl("run", tmp_path, "--do", "(look)", "--fact", "(oven.Ready)").out
    assert ("bake" in out, "hot" in out, "sell" in out) == (True, True, False)


def test_a_bare_name_in_a_stored_trace_is_every_predicate_that_has_it(catalog):
    stored = Executor(catalog).run()._replace(beliefs=(Atom("Ready"),))
    beliefs = Executor(catalog, resume=stored).beliefs
    assert [fact.predicate for fact in beliefs] == ["oven.Ready", "shop.Ready"]
