"""Files and programs outside the repository. A test that needs an absent one skips."""

import importlib
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"


def shared(path):
    """A file or folder of the shared material beside the checkout."""
    if not (SHARED / path).exists():
        pytest.skip(f"needs ../shared/{path}")
    return SHARED / path


def program(name):
    """The path of a program that is beside Python, or on the PATH."""
    beside = shutil.which(name, path=Path(sys.executable).parent)
    return beside or shutil.which(name) or pytest.skip(f"needs the program {name}")


def module(name):
    """An optional Python package."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError:
        pytest.skip(f"needs the Python package {name}")
