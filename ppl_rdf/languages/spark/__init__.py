"""SPARK-L, the procedure language of SRI's SPARK agents."""

from ppl_rdf.languages.spark.packages import linker, offers, wanting
from ppl_rdf.languages.spark.reader.expressions import parse_condition, parse_term
from ppl_rdf.languages.spark.reader.file import read
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.io import Output

__all__ = ["linker", "offers", "parse_condition", "parse_term", "read", "wanting", "write"]


def write(catalog: Catalog) -> Output:
    """Each source as a SPARK-L file. Reading does not pay for importing the writer."""
    from ppl_rdf.languages.spark.writer import file

    return file.write(catalog)
