"""Immutable values that every other package shares: charts, conditions, sources, positions."""

from typing import TYPE_CHECKING

from ppl_rdf._util.exports import lazy_exports

if TYPE_CHECKING:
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
        early_end,
        items_of,
        series,
    )
    from ppl_rdf.model.catalog import Catalog
    from ppl_rdf.model.charts import Arc, Chart
    from ppl_rdf.model.conditions import (
        COMPARISONS,
        FALSE,
        TRUE,
        And,
        Answer,
        Atom,
        Chosen,
        Condition,
        Exists,
        ForAll,
        Not,
        OpaqueCondition,
        Or,
        When,
        condition_text,
        condition_variables,
        conjunction,
        disjunction,
        negation,
        operands,
        truth,
    )
    from ppl_rdf.model.diagnostics import (
        NOWHERE,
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
        error,
        errors_in,
        in_file,
        warning,
    )
    from ppl_rdf.model.io import MAX_FILE_BYTES, MAX_NESTING, Input, Output, Progress, no_progress
    from ppl_rdf.model.iris import (
        DEFAULT_BASE,
        MAPPINGS,
        Namespace,
        escape,
        name_iri,
        parts_prefix,
        procedure_iri,
        role_iri,
        source_iri,
    )
    from ppl_rdf.model.mentions import (
        procedure_atoms,
        procedure_variables,
        step_conditions,
        step_variables,
    )
    from ppl_rdf.model.names import Name, collapse, fold, shared_by_label, unused
    from ppl_rdf.model.sources import (
        Cue,
        Declaration,
        DeclarationKind,
        MessageEnd,
        MessageFlow,
        PlanningProblem,
        Procedure,
        Source,
        formal_at,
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
        written,
    )
    from ppl_rdf.model.terms import (
        LIST,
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
        term_text,
        term_variables,
    )
else:
    __getattr__, __dir__ = lazy_exports(__name__)

__all__ = [
    "COMPARISONS", "DEFAULT_BASE", "FALSE", "LIST", "MAPPINGS", "MAX_FILE_BYTES", "MAX_NESTING",
    "NOWHERE", "TRUE", "AmbiguousNameError", "And", "Annotation", "Answer", "Arc", "Argument",
    "Atom", "Block", "Branch", "Catalog", "Catch", "Chart", "Choice", "Chosen", "Compound",
    "Condition", "Constant", "Cue", "CueKind", "DataKind", "Declaration", "DeclarationKind",
    "Diagnostic", "Direction", "End", "Event", "Exists", "ForAll", "Gateway", "Handler", "Input",
    "InputError", "ListenError", "Loop", "MessageEnd", "MessageFlow", "MissingExtraError", "Mode",
    "Name", "Namespace", "Nested", "Not", "OpaqueCondition", "OpaqueStep", "Operation",
    "OptionError", "Or", "Outcome", "Output", "Parallel", "Parameter", "PlanningProblem",
    "Position", "PplError", "Procedure", "ProcedureRef", "Progress", "RemoteError", "Repeat",
    "Repetition", "SaveError", "Scope", "Send", "Series", "Severity", "Source", "Start", "Step",
    "Symbol", "Task", "TaskType", "Term", "Trigger", "TriggerKind", "Try", "UnknownNameError",
    "Unstructured", "Update", "Variable", "Verbatim", "Wait", "WaitKind", "When", "WorkerError",
    "collapse", "condition_text", "condition_variables", "conjunction", "disjunction", "early_end",
    "error", "errors_in", "escape", "fold", "formal_at", "in_file", "items_of", "name_iri",
    "negation", "no_progress", "operands", "parts_prefix", "procedure_atoms", "procedure_iri",
    "procedure_variables", "role_iri", "series", "shared_by_label", "source_iri", "step_conditions",
    "step_variables", "term_text", "term_variables", "truth", "unused", "warning", "written",
]  # fmt: skip
