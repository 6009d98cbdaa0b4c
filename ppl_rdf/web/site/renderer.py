"""The templates, and the filters through which they show the model."""

import operator
import re
from functools import cache

import jinja2
import pyoxigraph as ox
from jinja2.bccache import Bucket
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from ppl_rdf.drawing.captions import description, step_caption
from ppl_rdf.graph.curies import compact
from ppl_rdf.graph.writer.declarations import DECLARED_SPACES
from ppl_rdf.graph.writer.turtle import literal
from ppl_rdf.languages.registry import LANGUAGES
from ppl_rdf.model.conditions import truth
from ppl_rdf.model.decisions import Decision, DecisionKind, DecisionTable
from ppl_rdf.model.iris import Namespace, escape
from ppl_rdf.model.names import Name
from ppl_rdf.model.steps import Step, Task, written
from ppl_rdf.model.terms import term_text
from ppl_rdf.text.html_text import prose
from ppl_rdf.text.outline import wording

COMPILED: dict[str, bytes] = {}
"""The code of the templates compiled so far, which a later process can be spared compiling."""


class _CodeCache(jinja2.BytecodeCache):
    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(COMPILED.get(bucket.key, b""))

    def dump_bytecode(self, bucket: Bucket) -> None:
        COMPILED[bucket.key] = bucket.bytecode_to_string()


def render(template: str, /, **values: object) -> bytes:
    return _templates().get_template(template).render(values).encode(errors="replace")


def script_json(data: object) -> Markup:
    """JSON that can stand inside a script element, whatever its strings hold."""
    return htmlsafe_json_dumps(data, ensure_ascii=False, separators=(",", ":"))


def compile_templates() -> None:
    """Does before a fork what each process would otherwise do for itself."""
    for name in _templates().list_templates():
        _templates().get_template(name)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        bytecode_cache=_CodeCache(),
    )
    environment.globals.update(Space=Namespace, Name=Name, DECLARED_SPACES=DECLARED_SPACES)
    environment.tests["task"] = lambda step: isinstance(step, Task)
    environment.tests["containing"] = operator.contains
    environment.tests["written"] = written
    environment.tests["table"] = lambda logic: isinstance(logic, DecisionTable)
    environment.tests["telling"] = lambda test: test is not None and not truth(test)
    environment.tests["iri"] = lambda term: isinstance(term, ox.NamedNode)
    environment.filters.update(
        breakable=breakable,
        caption=caption,
        compact=compact,
        condition=wording,
        counted=counted,
        decision_kind=decision_kind,
        fragment=escape,
        language=language_name,
        literal=literal,
        prose=prose,
        term=term_text,
    )
    return environment


def caption(step: Step) -> str:
    return (step_caption(step) if isinstance(step, Task) else step.label) or description(step)


def breakable(name: object) -> Markup:
    """A name that a narrow page can break between its words, however they are joined."""
    words = re.split(r"(?<=[^\W_][_/.])(?=\w)|(?<=[a-z]{3})(?=[A-Z])", str(name))
    return Markup("<wbr/>").join(words)


def decision_kind(decision: Decision) -> str:
    is_table = isinstance(decision.logic, DecisionTable)
    return {
        DecisionKind.DECISION: "decision table" if is_table else "decision",
        DecisionKind.KNOWLEDGE: "business knowledge",
        DecisionKind.INPUT: "input data",
        DecisionKind.SERVICE: "decision service",
    }[decision.kind]


def language_name(language: str) -> str:
    return next((each.title for each in LANGUAGES if each.name == language), language or "RDF")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
