"""SPARK-L, the procedure language of SRI's SPARK agents."""

from ppl_rdf.languages.spark.expressions import parse_condition, parse_term
from ppl_rdf.languages.spark.packages import linker
from ppl_rdf.languages.spark.reading import read
from ppl_rdf.languages.spark.writing import write

__all__ = ["linker", "parse_condition", "parse_term", "read", "write"]
