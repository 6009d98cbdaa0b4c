"""Small repositories, written in the current folder."""

import json
import shutil
from pathlib import Path

from tests.command import ppl
from tests.external import ROOT

SHIPPING = (ROOT / "examples/behaviour/shipping.bpmn").read_text(encoding="utf-8")
SOUND = SHIPPING.replace("parallelGateway", "exclusiveGateway").replace('"shipping"', '"sound"')


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def copy(example):
    shutil.copytree(ROOT / "examples" / example, ".", dirs_exist_ok=True)


def check(*arguments):
    """The exit code, and the findings that are no notes."""
    ran = ppl("check", *arguments, "--json")
    found = json.loads(ran.out)
    assert found["passed"] == (ran.status == 0)
    return ran.status, [each for each in found["findings"] if each["severity"] != "note"]


def new(*arguments):
    """The exit code, and the file and code of each finding that the baseline lacks."""
    status, findings = check(*arguments)
    return status, [(each["file"], each["code"]) for each in findings if not each["known"]]
