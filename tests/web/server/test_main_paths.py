"""A visit in each browser, through a real reverse proxy that serves the site under a prefix."""

import tempfile
import urllib.request
from contextlib import nullcontext
from pathlib import Path

import pytest

from tests.external import program
from tests.web.firefox import firefox
from tests.web.server.tab import ENTER, Tab
from tests.web.serving import free_port, running

MODULES = ("mpm_event", "authz_core", "headers", "proxy", "proxy_http")
PROXY = """
Listen 127.0.0.1:{port}
ServerName localhost
User nobody
Group nogroup
PidFile pid
ErrorLog log
ProxyPass /team/models/ {server} nocanon
ProxyPreserveHost On
AllowEncodedSlashes NoDecode
RequestHeader set X-Forwarded-Prefix /team/models
"""


@pytest.fixture(scope="module")
def home(server):
    command, port = program("apache2"), free_port()
    with tempfile.TemporaryDirectory() as name:
        loads = [f"LoadModule {m}_module /usr/lib/apache2/modules/mod_{m}.so" for m in MODULES]
        Path(name, "conf").write_text("\n".join(loads) + PROXY.format(port=port, server=server.url))
        with running([command, "-DFOREGROUND", "-d", name, "-f", "conf"], port):
            yield f"http://127.0.0.1:{port}/team/models/"


@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_search_ask_query_and_go_astray(tab, home, browser):
    with firefox() if browser == "firefox" else nullcontext(tab.driver) as driver:
        tab = Tab(driver, home)
        tab.open("")
        tab.find("//input[@id='search']").send_keys("Purchase_Laptop")
        tab.find("//*[@id='results']//a[.='Purchase_Laptop']").click()
        tab.find("//h1[starts-with(., 'Purchase_Laptop')]/following::figure")

        tab.find("//nav//a[.='Ask']").click()
        tab.find("//input[@aria-label='Your question']").send_keys("after record invoice?", ENTER)
        tab.find("//*[contains(@class, 'highlight')][contains(., 'Review invoice')]")

        tab.find("//nav//a[.='Query']").click()
        tab.pick("after")
        tab.field("task").send_keys("choose_quote", ENTER)
        rows = tab.rows
        tab.find("//*[@id='answer']//a[.='reserve_budget']").click()
        tab.find("//h1[starts-with(., 'Purchase_Laptop')]")
        driver.back()
        assert (len(rows), tab.rows) == (4, rows)
        assert tab.field("task").get_property("value") == "choose_quote"

        tab.write("ASK { ?t a ppl:Proced")
        tab.find("//*[@id='completions'][not(@hidden)]/li[.//text()='ppl:Procedure']").click()
        tab.type(" FILTER (1 == 1) }")
        tab.press("Run")
        tab.find("//mark[.='==']")
        assert tab.text == "ASK { ?t a ppl:Procedure FILTER (1 == 1) }"

        tab.open("sparql", query="SELECT ?t { ?t rdfs:label 'Approve/reject' ; a ppl:Task }")
        tab.find("//*[@id='answer']//a").click()
        tab.find("//h1[starts-with(., 'Awkward')]")

        tab.open("no/such/page")
        tab.find("//a[.='Go to the home page']").click()
        tab.find("//input[@id='search']")
        assert driver.current_url == f"{home}index.html"


def test_the_service_description_has_the_prefix(home):
    with urllib.request.urlopen(f"{home}sparql") as response:
        assert f"<{home}sparql>" in response.read().decode()
