"""Process models as one knowledge graph. Start with `load`."""

from typing import TYPE_CHECKING

from ppl_rdf._util.exports import lazy_exports

if TYPE_CHECKING:
    from ppl_rdf._util.processes import Limits
    from ppl_rdf.behaviour.relations.report import RelationsReport
    from ppl_rdf.behaviour.rules.report import RulesReport
    from ppl_rdf.behaviour.soundness.report import CheckReport
    from ppl_rdf.dialog.answer import Answer
    from ppl_rdf.graph.namespace import PPL
    from ppl_rdf.graph.owl.consistency import Reasoning
    from ppl_rdf.graph.remote import Pushed
    from ppl_rdf.graph.shacl.validation import ValidationReport
    from ppl_rdf.graph.sparql.results import Constructed, Table
    from ppl_rdf.languages.project import Project
    from ppl_rdf.library import Library
    from ppl_rdf.loader import load
    from ppl_rdf.model.diagnostics import (
        AmbiguousNameError,
        Diagnostic,
        InputError,
        ListenError,
        MissingExtraError,
        OptionError,
        PplError,
        RemoteError,
        SaveError,
        UnknownNameError,
        WorkerError,
    )
    from ppl_rdf.view import ProcedureView
    from ppl_rdf.web import Presentation, Publication
else:
    __getattr__, __dir__ = lazy_exports(__name__)

__version__ = "0.2.0"
__all__ = [
    "PPL",
    "AmbiguousNameError",
    "Answer",
    "CheckReport",
    "Constructed",
    "Diagnostic",
    "InputError",
    "Library",
    "Limits",
    "ListenError",
    "MissingExtraError",
    "OptionError",
    "PplError",
    "Presentation",
    "ProcedureView",
    "Project",
    "Publication",
    "Pushed",
    "Reasoning",
    "RelationsReport",
    "RemoteError",
    "RulesReport",
    "SaveError",
    "Table",
    "UnknownNameError",
    "ValidationReport",
    "WorkerError",
    "load",
]
