import subprocess
import sys
from importlib import import_module

from ppl_rdf import model


def test_the_package_exports_the_types_of_its_modules_and_no_helpers():
    for name in model.__all__:
        assert name[0].isupper()
        assert getattr(model, name) is not None
    assert model.Task is import_module("ppl_rdf.model.steps").Task


def test_a_name_loads_only_the_modules_that_it_needs():
    program = "import sys; from ppl_rdf.model import Name; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert [name for name in loaded if name.startswith("ppl_rdf.model.")] == ["ppl_rdf.model.names"]
