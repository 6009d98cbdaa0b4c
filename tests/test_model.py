import ast
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from ppl_rdf import model


def defined_names(path):
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        match node:
            case ast.ClassDef(name=name) | ast.FunctionDef(name=name):
                yield name
            case ast.Assign(targets=[ast.Name(name)]) | ast.AnnAssign(target=ast.Name(name)):
                yield name


def test_the_package_exports_every_public_name_of_its_modules():
    defined = {
        name: getattr(import_module(f"ppl_rdf.model.{path.stem}"), name)
        for path in Path(model.__file__).parent.glob("[a-z]*.py")
        for name in defined_names(path)
        if not name.startswith("_")
    }
    assert {name: getattr(model, name) for name in model.__all__} == defined


def test_a_name_loads_only_the_modules_that_it_needs():
    program = "import sys; from ppl_rdf.model import Name; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert [name for name in loaded if name.startswith("ppl_rdf.model.")] == ["ppl_rdf.model.names"]
