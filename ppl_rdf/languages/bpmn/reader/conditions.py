"""The condition that an element of a BPMN file holds, read in its language."""

from ppl_rdf.languages.bpmn.reader.definitions import Definitions, is_true, text_of
from ppl_rdf.languages.expressions import Dialect, is_bare_words, named_dialect, parse_expression
from ppl_rdf.languages.xml import Element
from ppl_rdf.model.conditions import Condition
from ppl_rdf.model.sources import ProcessEngine

_DIALECTS = {
    ProcessEngine.CAMUNDA_8: Dialect.FEEL,
    ProcessEngine.JBPM: Dialect.MVEL,
    ProcessEngine.SPIFF: Dialect.PYTHON,
}


def read_condition(definitions: Definitions, expression: Element) -> Condition:
    """The condition in an element: by its `language`, else the file's, else by its syntax."""
    dialect = named_dialect(expression.get("language", ""))
    if not dialect:
        default = named_dialect(definitions.root.get("expressionLanguage", ""))
        # XPath is the schema's default, which tools write out whatever their users type.
        is_chosen = default not in (Dialect.UNSAID, Dialect.XPATH, Dialect.OTHER)
        dialect = default if is_chosen else _DIALECTS.get(definitions.engine, Dialect.UNSAID)
    return parse_expression(text_of(expression), dialect)


def is_label(definitions: Definitions, expression: Element) -> bool:
    """Whether an element holds words for people: bare ones, in a process that no engine runs."""
    process = next(expression.iterancestors(f"{definitions.prefix}process"), None)
    if process is None or is_true(process.get("isExecutable")):
        return False
    dialect = named_dialect(expression.get("language", ""))
    return dialect in (Dialect.UNSAID, Dialect.XPATH) and is_bare_words(text_of(expression))
