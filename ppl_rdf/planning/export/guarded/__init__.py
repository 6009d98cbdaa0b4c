"""A planning problem as arrays and guarded commands: what CSP# and Promela have in common."""

import posixpath
from collections.abc import Callable, Iterable

from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import errors_in, warning
from ppl_rdf.model.io import Output
from ppl_rdf.planning.fragment import instances
from ppl_rdf.planning.instances import Instance


def write_each(
    catalog: Catalog, extension: str, lines: Callable[[Instance], Iterable[str]]
) -> Output:
    """One file for each problem in a catalog, and a warning for whatever else it holds."""
    files, used = {}, set()
    for instance in instances(catalog.sources):
        source = instance.source
        stem = posixpath.splitext(source.path)[0]
        name = (source.path if stem + extension in files else stem) + extension
        with errors_in(source.file):
            files[name] = "".join(f"{line}\n" for line in lines(instance))
        used |= {source.path, instance.domain.path}
    losses = [
        warning("this is left out: it is not a planning problem or its domain", file=source.file)
        if source.path not in used
        else warning("its methods are left out: only actions are translated", file=source.file)
        for source in catalog.sources
        if source.path not in used or source.procedures
    ]
    return Output(files, tuple(losses))
