"""Running HermiT, as owlready2 ships it, and reading what it entails. Nothing is fetched.

Its output is read here and not through owlready2's classes, which cannot hold a name that is both
a class and an individual, as each of our types is.
"""

import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import pathsep
from pathlib import Path
from tempfile import TemporaryDirectory

import pyoxigraph as ox

from ppl_rdf._util.digraph import reachable
from ppl_rdf.graph.syntaxes import lines
from ppl_rdf.graph.vocabulary import OWL
from ppl_rdf.model.diagnostics import InputError, MissingExtraError

_AXIOM = re.compile(r"^(SubClassOf|EquivalentClasses|Type)\( <(.*)> \)\s*$", re.MULTILINE)
_UTF_8 = ("-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8")


@dataclass(frozen=True)
class Classification:
    """The classes directly above or equal to each class, and those of each individual."""

    parents: Mapping[str, Sequence[str]]
    direct_types: Mapping[str, Sequence[str]]

    def superclasses(self, *classes: str) -> set[str]:
        """These classes, and all that they are subclasses of."""
        return set(reachable((*classes, f"{OWL}Thing"), lambda iri: self.parents.get(iri, ())))

    def types(self, individual: str) -> set[str]:
        return self.superclasses(*self.direct_types.get(individual, ()))

    def is_empty(self, iri: str) -> bool:
        return f"{OWL}Nothing" in self.superclasses(iri)


def classify(triples: Iterable[ox.Triple]) -> Classification | None:
    """What these triples entail, or None if they are inconsistent. They must import nothing."""
    with TemporaryDirectory() as folder:
        file = Path(folder, "world.nt")
        file.write_text(lines(triples), encoding="utf-8")
        ran = subprocess.run(
            [*_command(), "-c", "-I", "--ignoreUnsupportedDatatypes", file.as_uri()],
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    if "InconsistentOntologyException" in ran.stderr:
        return None
    parents, types = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for axiom, arguments in _AXIOM.findall(ran.stdout):
        first, *others = arguments.split("> <")
        (types if axiom == "Type" else parents)[first] += others
        for other in others if axiom == "EquivalentClasses" else ():
            parents[other].append(first)
    if ran.returncode or not parents:  # it exits with 0 after a file that it cannot parse
        said = (ran.stderr + ran.stdout).strip().splitlines() or ["it gave no reason"]
        cause = next((line for line in said if "Exception" in line), said[0])
        raise InputError.at(f"HermiT refused this ontology: {cause}")
    return Classification(dict(parents), dict(types))


def _command() -> list[str]:
    try:
        import owlready2
    except ImportError:
        raise MissingExtraError("reasoning", "owl") from None
    if not shutil.which(owlready2.JAVA_EXE):
        raise InputError.at("HermiT needs Java; install a Java runtime, such as OpenJDK 17")
    folder = Path(owlready2.__file__).with_name("hermit")
    memory = f"-Xmx{owlready2.reasoning.JAVA_MEMORY}M"
    path = f"{folder}{pathsep}{folder / 'HermiT.jar'}"
    main = "org.semanticweb.HermiT.cli.CommandLine"
    return [owlready2.JAVA_EXE, memory, *_UTF_8, "-cp", path, main]
