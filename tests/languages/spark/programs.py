"""Going between SPARK-L text and linked sources, with no files."""

from ppl_rdf.languages import spark
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.io import Input


def read_all(files):
    sources = [spark.read(Input(path, text.encode()))[0] for path, text in sorted(files.items())]
    link = spark.linker([source.outline() for source in sources])
    return tuple(map(link, sources))


def read(text):
    return read_all({"m.spark": text})[0]


def with_body(body):
    return f"{{defprocedure P cue: [do: (go)] body: {body}}}"


def chart_of(body):
    return read(with_body(body)).procedures[0].chart


def write(*sources):
    return spark.write(Catalog(sources))
