"""SPARK-L, the procedure language of SRI's SPARK agents."""

from ppl_rdf.languages.spark.expressions import parse_condition, parse_term
from ppl_rdf.languages.spark.packages import linker, offers, wanting
from ppl_rdf.languages.spark.reading import read
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.exchange import Output

__all__ = ["linker", "offers", "parse_condition", "parse_term", "read", "wanting", "write"]


def write(catalog: Catalog) -> Output:
    """Each source as a SPARK-L file. Reading does not pay for importing the writer."""
    from ppl_rdf.languages.spark import writing

    return writing.write(catalog)
