"""Immutable values that every other package shares: charts, conditions, sources, positions."""

from typing import TYPE_CHECKING

from ppl_rdf._util.exports import lazy_exports

if TYPE_CHECKING:
    from ppl_rdf.model.bindings import Binding, BindingKind, CallMappings, Usage, VariableMapping
    from ppl_rdf.model.blocks import (
        Block,
        Branch,
        Catch,
        Choice,
        Loop,
        Nested,
        Parallel,
        Series,
        Try,
        Unstructured,
    )
    from ppl_rdf.model.catalog import Catalog
    from ppl_rdf.model.charts import Arc, Chart
    from ppl_rdf.model.conditions import (
        And,
        Answer,
        Atom,
        Chosen,
        Coercion,
        Condition,
        Exists,
        ForAll,
        Not,
        OpaqueCondition,
        Or,
        When,
    )
    from ppl_rdf.model.diagnostics import (
        AmbiguousNameError,
        Diagnostic,
        InputError,
        ListenError,
        MissingExtraError,
        OptionError,
        Position,
        PplError,
        RemoteError,
        SaveError,
        Severity,
        UnknownNameError,
        WorkerError,
    )
    from ppl_rdf.model.io import Input, Output, Progress
    from ppl_rdf.model.iris import Namespace
    from ppl_rdf.model.names import Name
    from ppl_rdf.model.simplifications import Bias, Simplification
    from ppl_rdf.model.sources import (
        Cue,
        Declaration,
        DeclarationKind,
        MessageEnd,
        MessageFlow,
        PlanningProblem,
        Procedure,
        ProcessEngine,
        Source,
    )
    from ppl_rdf.model.steps import (
        Annotation,
        CueKind,
        End,
        Event,
        Gateway,
        Handler,
        Mode,
        OpaqueStep,
        Operation,
        Outcome,
        ProcedureRef,
        Repeat,
        Repetition,
        Scope,
        Send,
        Start,
        Step,
        Task,
        TaskType,
        Trigger,
        TriggerKind,
        Update,
        Wait,
        WaitKind,
    )
    from ppl_rdf.model.terms import (
        Argument,
        Compound,
        Constant,
        DataKind,
        Direction,
        Parameter,
        Symbol,
        Term,
        Variable,
        Verbatim,
    )
else:
    __getattr__, __dir__ = lazy_exports(__name__)

__all__ = [
    "AmbiguousNameError", "And", "Annotation", "Answer", "Arc", "Argument", "Atom", "Bias",
    "Binding", "BindingKind", "Block", "Branch", "CallMappings", "Catalog", "Catch", "Chart",
    "Choice", "Chosen", "Coercion", "Compound", "Condition", "Constant", "Cue", "CueKind",
    "DataKind", "Declaration", "DeclarationKind", "Diagnostic", "Direction", "End", "Event",
    "Exists", "ForAll", "Gateway", "Handler", "Input", "InputError", "ListenError", "Loop",
    "MessageEnd", "MessageFlow", "MissingExtraError", "Mode", "Name", "Namespace", "Nested", "Not",
    "OpaqueCondition", "OpaqueStep", "Operation", "OptionError", "Or", "Outcome", "Output",
    "Parallel", "Parameter", "PlanningProblem", "Position", "PplError", "Procedure", "ProcedureRef",
    "ProcessEngine", "Progress", "RemoteError", "Repeat", "Repetition", "SaveError", "Scope",
    "Send", "Series", "Severity", "Simplification", "Source", "Start", "Step", "Symbol", "Task",
    "TaskType", "Term", "Trigger", "TriggerKind", "Try", "UnknownNameError", "Unstructured",
    "Update", "Usage", "Variable", "VariableMapping", "Verbatim", "Wait", "WaitKind", "When",
    "WorkerError",
]  # fmt: skip
