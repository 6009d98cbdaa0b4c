"""Installed outside the checkout, it has all its files and runs the main job."""

import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.command import MODELS
from tests.external import ROOT, module

SHIPPED = ("ppl_rdf", "ontology", "shapes")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    module("setuptools.command.bdist_wheel")
    copy = tmp_path_factory.mktemp("checkout")
    for name in SHIPPED:
        shutil.copytree(ROOT / name, copy / name)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    pip = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([*pip, "--quiet", "."], cwd=copy, check=True)
    return next(copy.glob("*.whl"))


def test_the_wheel_holds_every_file_and_no_cache(wheel):
    files = [path for name in SHIPPED for path in (ROOT / name).rglob("*") if path.is_file()]
    names = {path.relative_to(ROOT).as_posix() for path in files if "__pycache__" not in path.parts}
    expected = {name if name.startswith("ppl_rdf/") else f"ppl_rdf/{name}" for name in names}
    assert {n for n in zipfile.ZipFile(wheel).namelist() if n.startswith("ppl_rdf/")} == expected


def test_it_converts_validates_and_queries_from_the_wheel(wheel, tmp_path):
    zipfile.ZipFile(wheel).extractall(tmp_path)

    def python(*arguments):
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)

    assert str(tmp_path) in python("-c", "import ppl_rdf.shapes as s; print(s.__file__)").stdout
    python("-m", "ppl_rdf", "convert", MODELS, "-o", "all.ttl")
    assert "Conforms" in python("-m", "ppl_rdf", "validate", "all.ttl").stdout
    assert "ask_deputy" in python("-m", "ppl_rdf", "query", "all.ttl", "--name=tasks").stdout
