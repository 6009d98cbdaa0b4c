"""The files behind `--ontology` and `--map`: those in folders, in catalogs, and beside a table."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from ppl_rdf.languages.files import File, is_pipe
from ppl_rdf.languages.registry import READABLE, by_extension
from ppl_rdf.model.diagnostics import InputError, errors_in

CATALOG = "catalog-v001.xml"


def ontology_files(names: Iterable[str]) -> list[str]:
    """The files that are named, and those in RDF or OWL/XML below the folders that are."""
    found = (file for name in names for file in (_walk(name) if os.path.isdir(name) else [name]))
    return list({os.path.realpath(file): file for file in found}.values())


def _walk(folder: str) -> list[str]:
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [os.path.join(parent, name) for name in names if _is_ontology(name)]
    if not found:
        raise InputError.at("there is no ontology in this folder", file=folder)
    return sorted(found)


def _is_ontology(name: str) -> bool:
    language = by_extension(name, READABLE)
    is_owl = name.lower().endswith((".owx", ".owl.xml")) or bool(language and language.is_rdf)
    return is_owl and not name.startswith(".")


def catalogs(files: Iterable[str]) -> list[str]:
    """The catalogs that lie beside these files, where Protégé keeps them."""
    beside = (os.path.join(os.path.dirname(file), CATALOG) for file in files if not is_pipe(file))
    return [name for name in dict.fromkeys(beside) if os.path.isfile(name)]


def read_catalog(name: str) -> dict[str, str]:
    """The local file for each IRI that an OASIS XML catalog has a `uri` entry for."""
    from pathlib import Path
    from urllib.parse import urljoin, urlsplit
    from urllib.request import url2pathname

    from ppl_rdf.languages.xml import parse_xml

    with errors_in(name):
        root = parse_xml(File(name, name).read()).root
    found: dict[str, str] = {}
    for entry in root.iter("{*}uri"):
        with suppress(ValueError):  # what is no address names no file
            base = urljoin(Path(name).absolute().as_uri(), entry.base or "")
            address = urlsplit(urljoin(base, entry.get("uri", "").replace("\\", "/")))
            path = url2pathname(address.path) if address[:2] == ("file", "") else ""
            if os.path.isfile(path):
                found.setdefault(entry.get("name", ""), os.path.relpath(path))
    return found


def ontology_inputs(names: Iterable[str]) -> list[str]:
    """Every file that reading these ontologies may open, found without reading them."""
    files = ontology_files(names)
    listed = catalogs(files)
    for catalog in listed:
        with suppress(InputError):  # it is reported if an import needs it
            files += (more := list(read_catalog(catalog).values()))
            listed += [each for each in catalogs(more) if each not in listed]
    return list(dict.fromkeys((*files, *listed)))


def metadata_file(table: str) -> str | None:
    """The file beside a map that holds its metadata, in SSSOM's external mode."""
    stem = os.path.splitext(table)[0].removesuffix(".sssom")
    names = (f"{stem}{middle}.{end}" for middle in (".sssom", "") for end in ("yml", "yaml"))
    fitting = (name for name in names if ".sssom." in name or table.endswith(".sssom.tsv"))
    return next(filter(os.path.isfile, fitting), None)


def map_inputs(tables: Iterable[str]) -> Iterator[str]:
    """Every file that reading these maps opens."""
    for table in tables:
        yield from filter(None, (table, metadata_file(table)))
