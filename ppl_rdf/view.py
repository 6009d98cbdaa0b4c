"""One procedure of a library, with the paper's questions as methods."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from ppl_rdf.model.sources import Procedure

if TYPE_CHECKING:
    from ppl_rdf.graph.sparql.results import Table
    from ppl_rdf.library import Library


@dataclass(frozen=True, repr=False)
class ProcedureView:
    """What `library[name]` gives. `model` is the procedure itself, with its chart."""

    library: Library
    model: Procedure

    def __repr__(self) -> str:
        return f"<Procedure {self.name} in {self.model.source}>"

    def _repr_svg_(self) -> str:
        """Notebooks show a procedure as its chart."""
        return self.library.draw(self.iri).decode()

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def iri(self) -> str:
        return self.library.catalog.iri(self.model)

    def tasks(self, *, through_calls: bool = False) -> Table:
        """What tasks are involved in it?"""
        return self._table("all-tasks" if through_calls else "tasks")

    def after(self, task: str) -> Table:
        """What can come directly after a task, and under which condition?"""
        return self._table("after", task=task)

    def before(self, task: str) -> Table:
        """What can come directly before a task, and under which condition?"""
        return self._table("before", task=task)

    def might_occur(self, task: str) -> bool:
        """Might a task occur in it, or in a procedure that it calls?"""
        return bool(self.library.named_query("might-occur", procedure=self.iri, task=task))

    def _table(self, query: str, **values: str) -> Table:
        return cast("Table", self.library.named_query(query, procedure=self.iri, **values))
