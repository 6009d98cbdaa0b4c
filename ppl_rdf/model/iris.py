"""The IRIs of sources, procedures, steps and shared names. The same input gives the same IRIs."""

import re
from enum import StrEnum
from functools import lru_cache

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.model.names import Name
from ppl_rdf.model.steps import ProcedureRef

DEFAULT_BASE = "http://example.org/ppl/"
MAPPINGS = "~mappings"  # the path of the source that holds what maps and ontologies add
INFERRED = "~inferred"  # below the base, what a graph of a reasoner's results calls itself
# Stands for the base in a source's further triples, which are read before the base is known.
PENDING_BASE = "urn:ppl-rdf:base:"

# What both an IRI and a Turtle local name allow as it is: letters of any script, mostly.
_LETTERS = "\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02ff\u0370-\u037d\u037f-\u1fff\u3001-\ud7ff"
# Ranges so wide are slow to compile, so ASCII text does without them.
_UNSAFE, _UNSAFE_ASCII = (
    lazy_pattern(f"[^A-Za-z0-9_{letters}.-]|^[.-]|[.]\\Z") for letters in (_LETTERS, "")
)
_LONGEST = 200  # bytes of a name, which file systems limit to 255


class Namespace(StrEnum):
    """The folders below the base that hold shared names, so that no two kinds collide."""

    EVENT_TYPE = "event-type"
    STEP_TYPE = "step-type"
    OBJECT_TYPE = "object-type"
    PARAMETER_TYPE = "parameter-type"
    ROLE = "role"
    AGENT = "agent"
    SYMBOL = "symbol"
    BINDING = "binding"  # with a folder for each kind: topics, forms, variables


def _percent(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode(errors="surrogatepass"))


def _is_plain(text: str) -> bool:
    """Whether a text has just ASCII letters, digits, `_` and `-`, and begins as a name does."""
    return text.isascii() and text.replace("-", "_").isidentifier() and text[0] != "-"


@lru_cache(maxsize=4096)
def escape(text: str) -> str:
    """Text as one segment of an IRI, and a Turtle local name. `urllib.parse.unquote` undoes it."""
    if _is_plain(text):
        return text
    return (_UNSAFE_ASCII if text.isascii() else _UNSAFE).sub(_percent, text)


@lru_cache(maxsize=256)
def source_iri(base: str, path: str) -> str:
    """The IRI of a source."""
    return base + "/".join(map(escape, path.split("/")))


@lru_cache(maxsize=256)
def procedure_iri(base: str, ref: ProcedureRef) -> str:
    """The IRI of a procedure."""
    return f"{source_iri(base, ref.source)}/{escape(ref.id)}"


def parts_prefix(procedure: str) -> str:
    """What the IRIs of a procedure's steps, arcs and parameters begin with."""
    return f"{procedure}/" if "#" in procedure else f"{procedure}#"


def name_iri(base: str, space: Namespace, name: Name) -> str:
    """The IRI of a shared name. In its key a space becomes `+` and a slash `~`."""
    if name.iri:
        # We mint nothing in another's namespace, even for the class that stands for its term.
        ours = space in (Namespace.STEP_TYPE, Namespace.PARAMETER_TYPE)
        return f"{base}{space}/{escape(name.iri)}" if ours else name.iri
    folder = source_iri("", name.space) + "/" if name.space else ""
    return f"{base}{space}/{folder}{_segment(name.key)}"


def _segment(key: str) -> str:
    """A key as something that a static host can keep a file for: short, and with no `%2F`."""
    if len(key) <= _LONGEST and _is_plain(key.replace(" ", "_")):
        return key.replace(" ", "+")
    encoded = key.encode(errors="surrogatepass")
    if len(encoded) > _LONGEST:
        from hashlib import blake2b

        start = encoded[: _LONGEST - 20].decode(errors="ignore")
        key = f"{start}-{blake2b(encoded, digest_size=8).hexdigest()}"
    return escape(key).replace("%20", "+").replace("%2F", "~")


def role_iri(base: str, role: str) -> str:
    """A role is a property, so its IRI must end in an XML name for RDF/XML to hold it."""
    name = escape(role)
    return f"{base}{Namespace.ROLE}/{name}{'_' if '%' in name or not name[:1].isalpha() else ''}"
