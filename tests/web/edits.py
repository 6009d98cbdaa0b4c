"""Libraries whose files bear on each other, and random edits to them."""

import re
import shutil

from tests.external import ROOT

_PACKAGES = {
    "base.spark": "package: base\nexportall:\n{defaction (wash $x)}\n{defpredicate (Dirty $x)}",
    "ways.spark": "package: ways\nimportall: base\n"
    '{defprocedure Scrub cue: [do: (wash $x)] doc: "By hand" body: [wait: (Dirty $x) []]}',
    "more.spark": "package: more\nimportall: base\n"
    "{defprocedure Soak cue: [do: (wash $x)] precondition: (Dirty $x) body: [fail: wet]}",
    "day.spark": "package: day\nimportall: base\n{defaction (chores)}\n"
    "{defprocedure Chores cue: [do: (chores)] body: [seq: [do: (wash 1)] [do: (wash 2)]]}",
}
_NAMES = {
    ".bpmn": r'(?:name|calledElement|process id|decisionRef|decisionId)="([^"&]+)"',
    ".dmn": r'(?:name|decision id)="([^"&]+)"|<text>([^<&]+)</text>',
    ".spark": r"\b(base|wash|Dirty|Scrub|Soak|hand|chores)\b",
    ".hddl": r"[( ]([a-z][a-z-]{3,})[ )]",
    ".tsv": r"\t([^\t\n:]+)\t|:(\w+)",
    ".ttl": r'"([^"\n]+)"',
    ".rules": r"\b([A-Z]\w+)",
}


def mixed(folder):
    """Calls, messages and decisions among diagrams, with SPARK-L packages and an HDDL problem."""
    shutil.copytree(ROOT / "examples/shop", folder)
    shutil.copytree(ROOT / "examples/compliance/models", folder / "company")
    for name in ("delivery.hddl", "delivery-monday.hddl"):
        shutil.copy(ROOT / "examples/models" / name, folder)
    for name, text in _PACKAGES.items():
        (folder / name).write_text(text)
    return folder


def mapped(folder):
    """A project with an ontology, a map and rules."""
    others = shutil.ignore_patterns("raised", "mended")
    return shutil.copytree(ROOT / "examples/compliance", folder, ignore=others)


def without_rules(folder):
    """A project with a map alone, some of whose rows change sources. It needs no whole library."""
    settings = mapped(folder) / "ppl.toml"
    settings.write_text(settings.read_text().replace("rules =", "#"))
    (folder / "policy.rules").unlink()
    with (folder / "map.tsv").open("a") as rows:
        rows.write("Pay supplier\t\tprocedure\towl:sameAs\tco:Paying\t\n")
        rows.write("verify\t\tid\tskos:broadMatch\tco:Booking\t\n")
    return folder


def with_graphs(folder):
    """Diagrams beside graphs, one of which has blank nodes that the model has no place for."""
    shutil.copytree(ROOT / "examples/shop", folder)
    shutil.copy(ROOT / "examples/vocabularies/lockout.ttl", folder)
    own = '<urn:note> <urn:says> [ <urn:text> "Mind the gap" ], ( "one" "two" ) .'
    (folder / "own.ttl").write_text((ROOT / "examples/starter.ttl").read_text() + own)
    return folder


def edit(folder, chance):
    """Changes a name or a gateway in one file, or removes, copies or moves a model.

    Returns what undoes that.
    """
    file = chance.choice(sorted(p for p in folder.rglob("*") if p.suffix in _NAMES))
    text, is_model = file.read_text(), file.suffix not in (".tsv", ".ttl", ".rules")
    name = chance.choice([each[each.lastindex] for each in re.finditer(_NAMES[file.suffix], text)])
    other = file.with_stem(f"{chance.choice('az')}{chance.randrange(999)}-{file.stem}")
    match chance.randrange(8):
        case 0 if is_model:
            file.unlink()
        case 1 if is_model:
            other.write_text(text.replace(name, f"{name}2"))
        case 2 if is_model:
            file.rename(other)
        case 3 if "exclusiveGateway" in text:
            file.write_text(text.replace("exclusiveGateway", "parallelGateway"))
        case 4:
            file.write_text(text.replace(name, name.upper()))
        case 5 if file.suffix == ".bpmn":
            file.write_text(text.replace(f'"{name}"', f'"{name}?"'))
        case _:
            file.write_text(text.replace(name, f"{name}x"))
    return lambda: (other.unlink(missing_ok=True), file.write_text(text))
