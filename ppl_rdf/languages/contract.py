"""What a language provides: its module has an `Implementation` named `IMPLEMENTATION`."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, NoReturn

from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.io import Input, Output
from ppl_rdf.model.sources import Source


def unsupported(_: Input | Catalog) -> NoReturn:
    """The reader of a language that is only written, and the writer of one that is only read."""
    raise InputError.at("this language is not both read and written")


class Implementation(NamedTuple):
    """The functions that read, link and write one language. It leaves out those that it lacks.

    `read` parses one file alone, and `write` prints a whole catalog. Both raise `InputError`.

    `linker` takes the outlines of all sources, and returns what resolves one against them. A large
    library is linked file by file, so `exports` gives the keys by which others can find a source,
    and `imports`, from the outlines found so far, the keys that a source looks for. `lacks` says
    that one names a file which is not among some outlines, where linking does not remark on that.
    """

    read: Callable[[Input], Sequence[Source]] = unsupported
    write: Callable[[Catalog], Output] = unsupported
    linker: Callable[[Sequence[Source]], Callable[[Source], Source]] | None = None
    exports: Callable[[Source], Iterable[str]] = lambda source: ()
    imports: Callable[[Sequence[Source]], Callable[[Source], set[str]]] = lambda _: lambda _: set()
    lacks: Callable[[Sequence[Source]], Callable[[Source], bool]] = lambda _: lambda _: False
