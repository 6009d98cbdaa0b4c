"""The command leaves early, but only once all that was owed is done."""

import os
import subprocess
import sys

import pytest

from tests.command import MODELS, ppl

SCRIPT = """
import atexit, sys, threading, time
from ppl_rdf.cli import command
status = command()
threading.Thread(target=lambda: (time.sleep(0.05), print("thread"))).start()
atexit.register(print, "handler")
sys.exit(status)
"""


@pytest.mark.parametrize("file", [MODELS / "invoice.bpmn", "missing.bpmn"])
def test_output_status_threads_and_exit_handlers_are_kept(file):
    buffered = {**os.environ, "PYTHONUNBUFFERED": ""}
    command = [sys.executable, "-c", SCRIPT, "check", file]
    ran = subprocess.run(command, capture_output=True, text=True, env=buffered)
    status, out, err = ppl("check", file)
    assert (ran.returncode, ran.stdout, ran.stderr) == (status, f"{out}thread\nhandler\n", err)
