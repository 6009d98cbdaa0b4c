"""Publishing over an earlier site gives what a fresh one has, whoever else publishes there."""

import random
import re
import shutil
import subprocess
import sys

import pytest

from tests.command import MODELS, ppl
from tests.external import ROOT, module
from tests.web.models import chain

BASE = "https://example.com/processes/"
OPTIONS = ("--base", BASE, "--downloads", "bpmn")


def files(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def published(models, site):
    module("jinja2")
    ran = ppl("publish", models, "-o", site, *OPTIONS)
    return files(site) if ran.status == 0 else ran.err


def edit(models, chance):
    """Renames or respells something in one file, breaks a gateway, or removes or copies a file."""
    file = chance.choice(sorted(p for p in models.rglob("*") if p.suffix in (".bpmn", ".dmn")))
    text = file.read_text()
    names = re.findall(r'(?:name|calledElement|process id)="([^"&]+)"', text)
    name = chance.choice(names)
    match chance.randrange(7):
        case 0:
            file.unlink()
        case 1:
            file.with_stem(f"{file.stem}-copy").write_text(text.replace(name, f"{name}2"))
        case 2:
            file.write_text(text.replace("exclusiveGateway", "parallelGateway"))
        case 3:
            file.write_text(text.replace(f'"{name}"', f'"{name.upper()}"'))
        case _:
            file.write_text(text.replace(f'"{name}"', f'"{name}x"'))


@pytest.mark.parametrize("example", ["shop", "compliance/models"])
def test_after_random_edits_the_site_equals_a_fresh_one(tmp_path, example, rounds=4):
    models = shutil.copytree(ROOT / "examples" / example, tmp_path / "models")
    shutil.copy(MODELS / "invoice.bpmn", models / "apart.bpmn")
    chance = random.Random(example)
    published(models, tmp_path / "site")
    for number in range(rounds):
        edit(models, chance)
        assert published(models, tmp_path / "site") == published(models, tmp_path / str(number))


def test_only_the_pages_that_an_edit_can_reach_are_made_again(tmp_path, monkeypatch):
    (models := tmp_path / "models").mkdir()
    for name in "abc":
        (models / f"{name}.bpmn").write_text(chain(name, [f"Wash {name}"]))
    published(models, tmp_path / "site")
    (models / "a.bpmn").write_text(chain("a", ["Dry"]))
    (tmp_path / "site/b.bpmn/p/index.svg").unlink()
    site, made = module("ppl_rdf.web.site.pages").Site, []
    make = site.files
    monkeypatch.setattr(site, "files", lambda *a: made.append(a[1].folder) or make(*a))
    assert "b.bpmn/p/index.svg" in published(models, tmp_path / "site")
    assert sorted(folder for folder in made if folder.endswith("/p/")) == ["a.bpmn/p/", "b.bpmn/p/"]


@pytest.mark.parametrize("is_new", [True, False])
def test_publishes_at_once_do_not_mix(tmp_path, is_new):
    versions = []
    for name in "abc":
        (models := tmp_path / name).mkdir()
        (models / "m.bpmn").write_text(chain("M", [f"{name} {n}" for n in range(20)]))
        versions.append(published(models, tmp_path / f"site-{name}"))
    if not is_new:
        published(tmp_path / "a", tmp_path / "site")
    command = [sys.executable, "-m", "ppl_rdf", "publish", *OPTIONS, "-o", tmp_path / "site"]
    children = [subprocess.Popen([*command, tmp_path / name]) for name in "abc"]
    assert [child.wait() for child in children] == [0, 0, 0]
    assert files(tmp_path / "site") in versions
