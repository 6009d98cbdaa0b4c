"""Decisions, their tables, and the tasks that call them.

Expressions are kept as the source writes them. The package `decisions` gives them their meaning.
"""

from dataclasses import field
from enum import StrEnum
from typing import NamedTuple

from ppl_rdf._util.frozen import value
from ppl_rdf.model.bindings import Alternative
from ppl_rdf.model.diagnostics import NOWHERE, Position


class DecisionRef(NamedTuple):
    """A decision, by the path of its source and its id there."""

    source: str
    id: str


class Dialect(StrEnum):
    """The languages of an expression that we know. One in any other is opaque."""

    FEEL = "feel"
    JUEL = "juel"
    FLOWABLE = "flowable"  # JUEL, whose cells may leave out the input: `== 5`
    PYTHON = "python"  # as SpiffWorkflow has it
    BOXED = "boxed"  # a context, invocation or other boxed expression, in outline


class Expression(NamedTuple):
    """The text of a cell, of a column's input, or of a literal expression."""

    text: str
    dialect: str = Dialect.FEEL.value


class DataItem(NamedTuple):
    """A named value and its type. A `context` has its components as parts, and a `list` one."""

    name: str = ""
    type: str = ""
    allowed: str = ""  # unary tests, in FEEL
    parts: tuple["DataItem", ...] = ()


class HitPolicy(StrEnum):
    """Which of the matching rows give a table's result (DMN 1.5, section 8.2.11)."""

    UNIQUE = "UNIQUE"
    ANY = "ANY"
    PRIORITY = "PRIORITY"
    FIRST = "FIRST"
    COLLECT = "COLLECT"
    RULE_ORDER = "RULE ORDER"
    OUTPUT_ORDER = "OUTPUT ORDER"

    @property
    def single(self) -> bool:
        """Whether the result is that of one row."""
        return self not in (HitPolicy.COLLECT, HitPolicy.RULE_ORDER, HitPolicy.OUTPUT_ORDER)


class Aggregation(StrEnum):
    """How the outputs that a table collects become one value."""

    SUM = "SUM"
    COUNT = "COUNT"
    MIN = "MIN"
    MAX = "MAX"


class Column(NamedTuple):
    """An input or output of a table.

    An input's `expression` gives its value, which cells may call by the item's name. An output's
    is its default.
    """

    item: DataItem
    label: str = ""
    expression: Expression | None = None


@value()
class Row:
    """A rule of a table: a test for each input, and a value for each output."""

    tests: tuple[Expression, ...]
    outputs: tuple[Expression, ...]
    comment: str = ""
    source_id: str = ""
    position: Position = field(default=NOWHERE, compare=False)


@value()
class DecisionTable:
    """Rows that lead from the values of inputs to those of outputs."""

    inputs: tuple[Column, ...]
    outputs: tuple[Column, ...]
    rows: tuple[Row, ...]
    hit_policy: HitPolicy = HitPolicy.UNIQUE
    aggregation: Aggregation | None = None


class DecisionKind(StrEnum):
    """What a node of a decision requirements graph is. The values are DMN's elements."""

    DECISION = "decision"
    KNOWLEDGE = "businessKnowledgeModel"
    INPUT = "inputData"
    SERVICE = "decisionService"


@value(kw_only=True)
class Decision:
    """A decision, or with another `kind` something that decisions require."""

    source: str  # the path of its source
    id: str  # unique in that source
    name: str
    kind: DecisionKind = DecisionKind.DECISION
    variable: DataItem = field(default_factory=DataItem)  # how others name its result
    parameters: tuple[DataItem, ...] = ()  # of business knowledge
    requires: tuple[str, ...] = ()  # ids in its source, sorted
    imports: tuple[str, ...] = ()  # what it requires from elsewhere, as written and sorted
    logic: DecisionTable | Expression | None = None
    shares_outputs: bool = False  # those that require it see each output by name, as in Camunda 7
    comment: str = ""
    position: Position = field(default=NOWHERE, compare=False)

    @property
    def ref(self) -> DecisionRef:
        return DecisionRef(self.source, self.id)


class ResultForm(StrEnum):
    """How a task turns the result of a decision into variables."""

    VALUE = "value"  # DMN's own result, in one variable
    SINGLE_ENTRY = "singleEntry"  # the one output of the one row
    SINGLE_RESULT = "singleResult"  # the outputs of the one row, by name
    COLLECT_ENTRIES = "collectEntries"  # a list of the one output of each row
    RESULT_LIST = "resultList"  # a list of each row's outputs by name
    OUTPUTS = "outputs"  # a variable for each output
    PYTHON_OUTPUTS = "pythonOutputs"  # the same, with cells in Python and the first row winning


@value()
class DecisionCall:
    """The decision that a task asks for. Linking fills in `ref` and the fields after it.

    The `alternatives` are exhaustive, and disjoint unless a cell is opaque. There are none where
    we cannot tell what the task writes.
    """

    name: str  # the decision's id, as written
    form: ResultForm = ResultForm.VALUE
    variable: str = ""
    mapped: bool = False  # mappings, listeners or a loop stand between it and the variables
    ref: DecisionRef | None = None
    alternatives: tuple[Alternative, ...] = field(default=(), compare=False, repr=False)
    reads: tuple[str, ...] = field(default=(), compare=False)
    writes: tuple[str, ...] = field(default=(), compare=False)
