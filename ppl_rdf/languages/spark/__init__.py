"""SPARK-L, the procedure language of SRI's SPARK agents."""

from ppl_rdf._util.recursion import more_frames
from ppl_rdf.languages.contract import Implementation
from ppl_rdf.languages.spark.closures import mentions
from ppl_rdf.languages.spark.packages import Packages, exports, imports, lacks, linker
from ppl_rdf.languages.spark.reader.expressions import is_once, parse_condition, parse_term
from ppl_rdf.languages.spark.reader.file import read
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.io import MAX_NESTING, Output

__all__ = [
    "IMPLEMENTATION",
    "Packages",
    "is_once",
    "linker",
    "mentions",
    "parse_condition",
    "parse_term",
    "read",
    "write",
]

_FRAMES_PER_SCOPE = 40  # a scope that repeats and has handlers is several blocks, one in another


def write(catalog: Catalog) -> Output:
    """Each source as a SPARK-L file. Reading does not pay for importing the writer."""
    from ppl_rdf.languages.spark.writer import file

    with more_frames(_FRAMES_PER_SCOPE * MAX_NESTING):
        return file.write(catalog)


IMPLEMENTATION = Implementation(read, write, linker, exports, imports, lacks)
