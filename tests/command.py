"""Running the `ppl` command in this process, and loading text as a file."""

import contextlib
import io
from typing import NamedTuple

import ppl_rdf
from ppl_rdf.cli import CRASHED, main
from tests.external import ROOT

MODELS = ROOT / "examples" / "models"
PURCHASE = MODELS / "purchase.spark"


class Ran(NamedTuple):
    status: int
    out: str
    err: str


def ppl(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
    assert status != CRASHED, err.getvalue()
    return Ran(status, out.getvalue(), err.getvalue())


def load_text(folder, text, name="model.spark", **options):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text, encoding="utf-8")
    return ppl_rdf.load(folder / name, **options)
