"""Keeping a slip in `-o` from replacing what a command reads."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ppl_rdf.model.diagnostics import InputError

if TYPE_CHECKING:
    from ppl_rdf.model.catalog import Catalog


def spare(target: str | None, *inputs: str | None) -> None:
    """Raises `InputError` if the target is one of the inputs."""
    if target and os.path.realpath(target) in map(os.path.realpath, filter(None, inputs)):
        raise InputError.at("this is one of the inputs; write somewhere else", file=target)


def model_files(catalog: Catalog) -> Iterator[str]:
    """The files that hold models. An earlier trace in their folder is read too, and may go."""
    return (each.file for each in catalog.sources if each.procedures or each.declarations)
