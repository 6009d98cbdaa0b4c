"""One server and one browser for all these tests."""

import shutil

import pytest

from tests.command import MODELS
from tests.web.chromium import chromium, emulate
from tests.web.models import chain, write_hard_models
from tests.web.server.tab import FORMULA, Tab
from tests.web.serving import serving


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    folder = write_hard_models(tmp_path_factory.mktemp("models"))
    for name in ("purchase.spark", "invoice.bpmn"):
        shutil.copy(MODELS / name, folder)
    (folder / "north.bpmn").write_text(chain("Twin", ["Rinse", "Rinse", FORMULA]))
    (folder / "south.bpmn").write_text(chain("Twin", ["Wring"]))
    for name in ("east", "west"):
        (folder / f"{name}.spark").write_text(
            f"package: {name}\n{{defprocedure Main cue: [do: (main)] body: [do: (main)]}}"
        )
    return folder


@pytest.fixture(scope="session")
def server(models):
    with serving(models, "--no-reload", "--timeout", "600") as server:
        yield server
        assert "Traceback" not in server.log.read_text()


@pytest.fixture(scope="session")
def driver():
    with chromium() as driver:
        driver.implicitly_wait(0)
        yield driver


@pytest.fixture
def tab(driver, server):
    """A laptop's window. No script may fail, though a request may be refused."""
    emulate(driver, 1366, "light", height=650)
    stored = {"origin": server.url.rstrip("/"), "storageTypes": "local_storage"}
    driver.execute_cdp_cmd("Storage.clearDataForOrigin", stored)
    yield Tab(driver, server.url)
    assert [each for each in driver.get_log("browser") if each["source"] != "network"] == []
