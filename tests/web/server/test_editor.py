import csv
import json
import re
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

import ppl_rdf
from ppl_rdf.graph.sparql.named import named_queries
from ppl_rdf.web.site.glossary import ONTOLOGIES, glossary
from tests.external import ROOT
from tests.web.chromium import emulate
from tests.web.crawling import triples
from tests.web.crowd import ENDLESS
from tests.web.models import MARKUP
from tests.web.server.tab import CONTROL, DOWN, ENTER, FORMULA, eventually

LABELS = "SELECT ?t ?tLabel { ?t a ppl:Task ; rdfs:label ?tLabel } ORDER BY ?t"
EVERYTHING = "SELECT * { ?s ?p ?o }"


@pytest.fixture(scope="module")
def library(models):
    return ppl_rdf.load(models)


def in_address(tab):
    parts = urlsplit(tab.driver.current_url)
    return dict(parse_qsl(parts.fragment or parts.query))


def test_back_after_a_named_query_gives_its_fields_and_rows_again(tab):
    tab.edit()
    tab.pick("after")
    tab.field("task").send_keys("choose_quote", ENTER)
    rows = tab.rows
    assert (tab.status, in_address(tab)) == ("3 rows", {"name": "after", "task": "choose_quote"})
    tab.find("//*[@id='answer']//a[.='reserve_budget']").click()
    tab.find("//h1[starts-with(., 'Purchase_Laptop')]")
    tab.driver.back()
    assert (tab.field("task").get_property("value"), tab.rows) == ("choose_quote", rows)
    tab.press("Run")
    assert tab.rows == rows


def test_back_and_forward_go_through_the_runs(tab):
    tab.edit(query="ASK { ?s ?s ?s }")
    assert tab.status == "No"
    tab.write("ASK {}")
    tab.type(CONTROL, ENTER)
    tab.find("//*[@id='status'][.='Yes']")
    tab.driver.back()
    tab.find("//*[@id='status'][.='No']")
    assert tab.text == "ASK { ?s ?s ?s }"
    tab.driver.forward()
    tab.find("//*[@id='status'][.='Yes']")


def test_a_query_too_long_for_an_address_survives_a_reload(tab):
    query = f"# {'long ' * 20_000}\nASK {{}}"
    tab.edit()
    tab.driver.execute_script("document.getElementById('sparql').value = arguments[0]", query)
    tab.press("Run")
    assert tab.status == "Yes"
    tab.driver.refresh()
    assert (tab.status, tab.text) == ("Yes", query)


def test_the_users_own_text_is_never_lost(tab):
    tab.edit()
    tab.write("# mine, never run")
    tab.pick("loops")
    assert tab.text == named_queries()["loops"].text
    tab.pick("")
    assert tab.text == "# mine, never run"
    tab.open("sources/index.html")
    tab.edit()
    assert tab.text == "# mine, never run"
    tab.edit(name="loops")
    tab.type("# changed")  # which makes this one the user's own
    tab.edit(query="ASK {}")
    tab.find("//summary[.='Your earlier queries']").click()
    assert len(tab.texts("#drafts button")) == 2
    tab.press("# mine, never run")
    assert tab.text == "# mine, never run"


@pytest.mark.parametrize("name", ["procedures", "tasks", "after"])
def test_a_named_query_shows_the_commands_table(tab, library, name):
    header, rule, *lines = str(library.named_query(name)).split("\n")
    spans = [each.span() for each in re.finditer("-+", rule)]
    tab.edit(name=name)
    assert tab.rows == [[line[a:b].strip() for a, b in spans] for line in (header, *lines)]
    assert len(set(map(tuple, tab.rows))) == len(tab.rows)


def test_namesakes_are_told_apart_and_an_own_query_keeps_both_columns(tab):
    tab.edit(name="tasks")
    assert {"Twin (north.bpmn/p)", "Twin (south.bpmn/p)", "Rinse (t0)", "Rinse (t1)"} <= {
        cell for row in tab.rows for cell in row
    }
    tab.edit(query=LABELS)
    assert tab.rows[0] == ["t", "tLabel"]
    assert ["north.bpmn/p#t1", "Rinse"] in tab.rows
    assert ["markup.bpmn/p#t0", MARKUP] in tab.rows
    assert tab.texts("#answer img") == []


def test_namesakes_are_told_apart_in_the_call_graph(tab, library):
    tab.open("calls")
    drawn = {"".join(each.split()) for each in tab.texts(".canvas .procedure text")}
    assert {"Main(east.spark/Main)", "Main(west.spark/Main)", "Purchase_Laptop"} <= drawn
    assert b'"Main (east.spark/Main)"' in library.draw(to="dot")


@pytest.mark.parametrize(("name", "variable"), [("after", "task"), ("excludes", "other")])
def test_a_task_that_the_procedure_lacks_gets_the_commands_error(tab, library, name, variable):
    values = {"procedure": "Handle invoice", variable: "choose_quote"}
    with pytest.raises(ppl_rdf.UnknownNameError) as raised:
        library.named_query(name, **values)
    tab.edit(name=name, **values)
    assert tab.status.lower() == str(raised.value).lower()


@pytest.mark.parametrize(
    ("query", "told", "line", "marked"),
    [
        ("ASK {\n ?t a ppl:Task\n ?t ?p ?o\n}", "Line 2, column 15. .* a dot is missing", "2", ""),
        ("ASK {\n\n FILTER ('😀' == 1)\n}", "Line 3, column 14. .* write = in", "3", "=="),
        ("ASK { ?t a ppl:Tsak }", "Line 1, column 12. .* ppl:Task", "1", "ppl:Tsak"),
    ],
)
def test_an_error_is_marked_at_its_place(tab, query, told, line, marked):
    tab.edit(query=query)
    assert re.match(told, tab.status)
    assert tab.texts("#lines div div") == [str(n + 1) for n in range(query.count("\n") + 1)]
    assert (tab.texts("#lines .faulty"), tab.texts("#backdrop mark")) == ([line], [marked])
    tab.type(" ")
    assert tab.texts("#lines .faulty, #backdrop mark") == []


def test_terms_and_names_are_completed(tab):
    tab.edit()
    tab.write("ASK { ?t ppl:mayBeF")
    tab.find("//*[@id='completions'][not(@hidden)]/li[1][contains(., 'ppl:mayBeFollowedBy')]")
    tab.type(ENTER, " <pay inv")
    tab.find("//*[@id='completions'][not(@hidden)]/li[contains(., 'handle_invoice#')]").click()
    tab.type(' . ?u rdfs:label "invoice re')
    tab.find("//*[@id='completions'][not(@hidden)]/li[1][.='Invoice received']")
    tab.type(DOWN)
    tab.type(ENTER, " }")
    assert re.fullmatch(
        r'ASK { \?t ppl:mayBeFollowedBy <\S+#pay> .* "Invoice rejected" }', tab.text
    )
    tab.press("Run")
    assert tab.status == "Yes"


def test_a_field_offers_the_tasks_of_its_procedure(tab):
    tab.edit(name="after", procedure="Stuck")
    tab.field("task").click()
    script = "return [...arguments[0].list.options].map((each) => each.value)"
    offered = eventually(lambda: tab.driver.execute_script(script, tab.field("task")))
    assert offered == ["Accept", "Ask", "File", "Reject"]


def test_stop_ends_the_query_on_the_server_too(tab, server):
    tab.edit(query=ENDLESS)
    before = set(eventually(server.workers))
    tab.press("Stop")
    assert tab.status == "Stopped."
    eventually(lambda: before - set(server.workers()))
    tab.write("ASK {}")
    tab.press("Run")
    tab.find("//*[@id='status'][.='Yes']")


def test_whole_results_are_downloaded_and_no_cell_is_a_formula(tab, library, tmp_path):
    def download(title, file):
        tab.press(title)
        return eventually(lambda: (tmp_path / file).exists() and (tmp_path / file).read_bytes())

    saving = {"behavior": "allow", "downloadPath": str(tmp_path)}
    tab.driver.execute_cdp_cmd("Browser.setDownloadBehavior", saving)
    whole = library.query(EVERYTHING)
    tab.edit(query=EVERYTHING)
    assert (len(tab.rows), tab.status.partition(".")[0]) == (1001, f"{len(whole):,} rows")
    _, *rows = csv.reader(download("CSV", "result.csv").decode("utf-8-sig").splitlines(True))
    cells = {cell for row in rows for cell in row}
    assert (len(rows), FORMULA in cells, f"'{FORMULA}" in cells) == (len(whole), False, True)
    assert len(json.loads(download("JSON", "result.json"))["results"]["bindings"]) == len(whole)
    tab.edit(query="CONSTRUCT WHERE { ?s ?p ?o }")
    assert len(triples(download("Turtle", "result.ttl"))) == len(whole)
    tab.edit(name="after", task="choose_quote")
    assert download("CSV", "after.csv").count(b"\n") == 4


def test_a_term_leads_to_its_definition_and_its_example_runs(tab):
    tab.edit(query="SELECT DISTINCT ?class { [] a ?class }")
    link = tab.find("//*[@id='answer']//a[.='ppl:Task']")
    definition = link.get_attribute("title")
    link.click()
    assert definition and definition in tab.find("//li[@id='Task']").text
    tab.find("//li[@id='Task']//a[starts-with(., 'Run')]").click()
    assert ["south.bpmn/p#t0", "Wring"] in tab.rows


def test_each_terms_example_finds_it_wherever_the_graph_has_it(library):
    stated = {str(term) for triple in triples(library.serialize()) for term in list(triple)[1:]}
    ontology = ONTOLOGIES["ontology"]
    for term in (term for _, terms in glossary(ontology) for term in terms):
        found = library.query(term.query)
        assert len(found) or f"<{ontology.namespace}{term.name}>" not in stated, term.name


@pytest.mark.parametrize("width", [1366, 800, 360])
def test_the_result_is_in_view_and_another_question_clears_it(tab, width):
    emulate(tab.driver, width, "light", height=650)
    tab.edit()
    tab.pick("tasks")
    tab.press("Run")
    assert tab.shows("//*[@id='answer']//tbody/tr[3]")
    assert tab.shows("//*[@id='status']")
    tab.pick("loops")
    assert (tab.texts("#answer"), tab.texts("#status")) == ([], [""])


def test_a_lost_network_gets_a_plain_message(tab):
    tab.edit(query="ASK {}")
    assert tab.status == "Yes"
    tab.driver.set_network_conditions(offline=True, latency=0, throughput=-1)
    try:
        for button in ("JSON", "Run"):
            tab.press(button)
            assert tab.status.startswith("The server did not answer.")
    finally:
        tab.driver.delete_network_conditions()
    assert tab.text == "ASK {}"


def test_a_wrong_address_is_a_page_with_a_way_home(tab, server):
    tab.open("no/such/page")
    tab.find("//h1[.='Not found']")
    tab.find("//a[.='Go to the home page']").click()
    assert tab.driver.current_url == f"{server.url}index.html"
    assert server.request("/no/such/page", Accept="text/html").status == 404


def test_the_endpoint_gives_a_browser_a_table_and_a_way_to_the_editor(tab, server):
    tab.open("sparql", query=LABELS)
    rows = tab.rows
    assert ["south.bpmn/p#t0", "Wring"] in rows
    tab.find("//a[.='Open in the editor']").click()
    assert (tab.text, tab.rows) == (LABELS, rows)
    tab.open("sparql", query=f"ASK {{ {MARKUP}")
    assert "not a SPARQL query" in tab.status
    assert tab.texts("main pre") == [f"ASK {{ {MARKUP}"]
    java = "text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2"
    assert server.query("ASK {}", Accept=java).json()["boolean"]


def test_the_editor_runs_a_query_without_javascript(tab):
    tab.driver.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    try:
        tab.edit()
        tab.press("Run")
        tab.find("//h1[.='Results']/following::td[.='Handle invoice']")
    finally:
        tab.driver.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})


@pytest.mark.parametrize(
    "fields",
    [
        {"query": "ASK {}", "format": "csv"},
        {"query": "ASK {}", "top": "https://example.org/"},
        {"query": "ASK {}", "top": "//"},
        {"name": "after", "tusk": "x"},
        {"name": "nothing", "format": "csv"},
        {},
    ],
)
def test_a_bad_request_for_results_is_refused(server, fields):
    assert server.request(f"/results?{urlencode(fields)}").status == 400


@pytest.mark.parametrize(
    ("path", "fields", "ready"),
    [
        ("query/index.html", {"name": "after", "procedure": "Stuck"}, "//table"),
        ("query/index.html", {"query": "ASK { ?a }"}, "//mark"),
        ("sparql", {"query": LABELS}, "//table"),
        ("ask", {"q": "What comes after Record invoice?"}, "//figure"),
        ("ask", {"q": "Why is the invoice blue?"}, "//h2"),
        ("nothing", {}, "//h1"),
    ],
)
def test_axe_finds_nothing_and_all_comes_from_the_server(tab, server, path, fields, ready):
    axe = ROOT / "tests/node_modules/axe-core/axe.min.js"
    if not axe.exists():
        pytest.skip("needs npm install in tests/")
    tab.open(path, **fields)
    tab.find(ready)
    if "name" in fields:
        tab.type("\nppl:may")
        tab.find("//*[@id='completions'][not(@hidden)]")
    run = tab.driver.execute_script
    loaded = run("return performance.getEntriesByType('resource').map((each) => each.name)")
    assert loaded and all(each.startswith(server.url) for each in loaded)
    run(axe.read_text(encoding="utf-8"))
    for width, scheme in [(1366, "light"), (360, "dark")]:
        emulate(tab.driver, width, scheme)
        violations = run("return axe.run().then((found) => found.violations)")
        assert [(each["id"], each["nodes"][0]["html"]) for each in violations] == []
        assert run("return document.documentElement.scrollWidth") <= width
