import shutil

import pytest

from tests.command import MODELS, ppl
from tests.external import ROOT
from tests.web.chromium import chromium, emulate
from tests.web.models import MARKUP, write_hard_models
from tests.web.serving import serving


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = write_hard_models(tmp_path_factory.mktemp("models"))
    for name in ("purchase.spark", "invoice.bpmn"):
        shutil.copy(MODELS / name, folder)
    return folder


@pytest.fixture(scope="module")
def server(models):
    with serving(models) as server:
        yield server


@pytest.fixture(scope="module")
def driver():
    with chromium() as driver:
        yield driver


@pytest.fixture
def browser(driver):
    emulate(driver, 1280, "light")
    yield driver
    assert driver.get_log("browser") == []


def find(browser, path):
    """Waits for an element, by its XPath."""
    return browser.find_element("xpath", path)


@pytest.mark.parametrize("where", ["server", "disk"])
def test_search_and_click_through_a_chart_to_a_called_procedure(
    browser, where, server, models, tmp_path
):
    if where == "disk":
        ppl("publish", models, "--base", "https://example.com/", "-o", tmp_path)
    browser.get(server.url if where == "server" else (tmp_path / "index.html").as_uri())
    find(browser, "//input[@id='search']").send_keys("Laptop choose quo")
    find(browser, "//*[@id='found'][.='1 match']")
    find(browser, "//*[@id='results']//a[.='Purchase_Laptop']").click()
    find(browser, "//button[.='Fit']").click()
    find(browser, "//*[name()='a'][contains(., 'get_authorization')]").click()
    assert find(browser, "//h1[starts-with(., 'Get_Authorization')]")


@pytest.mark.parametrize(
    ("typed", "first"),
    [("unsound", "Stuck"), ("große", "Awkward"), ("査", "Awkward"), ("onerror", MARKUP)],
)
def test_search_from_another_page(browser, server, typed, first):
    browser.get(f"{server.url}sources")
    find(browser, "//input[@type='search']").send_keys(f"{typed}\n")
    assert find(browser, "//*[@id='results']//a").text == first


@pytest.mark.parametrize(
    "path", ["?q=invoice", "invoice.bpmn/handle_invoice", "stuck.bpmn/p", "agent/clerk", "sparql"]
)
def test_axe_finds_no_serious_fault_and_nothing_overflows(browser, server, path):
    axe = ROOT / "tests/node_modules/axe-core/axe.min.js"
    if not axe.exists():
        pytest.skip("needs npm install in tests/")
    browser.get(server.url + path)
    browser.execute_script(axe.read_text(encoding="utf-8"))
    for width, scheme in [(1280, "light"), (360, "dark")]:
        emulate(browser, width, scheme)
        violations = browser.execute_script("return axe.run().then((found) => found.violations)")
        serious = [each for each in violations if each["impact"] in ("serious", "critical")]
        assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []
        assert browser.execute_script("return document.documentElement.scrollWidth") <= width
