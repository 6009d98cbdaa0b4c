"""The pages in Chromium: as a static site opened from a disk, but where a server is named."""

import shutil

import pytest

from tests.command import MODELS, ppl
from tests.external import ROOT, module, shared
from tests.web.chromium import chromium, emulate
from tests.web.models import MARKUP, write_hard_models, write_project
from tests.web.serving import serving

INVOICE = "invoice.bpmn/handle_invoice"
TRAVEL = "C.6.0.bpmn/_898aa942-9a96-4405-ae71-22b5e2e3d235"
DOCK = "//*[@class='dock']"


def published(sources, folder):
    ran = ppl(
        "publish", *sources, "--base", "https://example.com/", "-o", folder, "--downloads", "none"
    )
    assert ran.status == 0, ran.err
    return lambda path="", rest="": (folder / path / "index.html").as_uri() + rest


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The address of a page of the examples."""
    module("jinja2")
    project = write_project(tmp_path_factory.mktemp("project"))
    return published([project], tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """The address of a page of some real files."""
    folder = tmp_path_factory.mktemp("corpus")
    for name in ("B.2.0", "C.2.0", "C.6.0"):
        shutil.copy(shared(f"corpora/bpmn/miwg/reference/{name}.bpmn"), folder)
    shutil.copy(shared("corpora/bpmn/analyzer/integration/p6_stuck.bpmn"), folder)
    return published([folder], tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = write_hard_models(tmp_path_factory.mktemp("models"))
    shutil.copy(MODELS / "purchase.spark", folder)
    with serving(folder) as server:
        yield server


@pytest.fixture(scope="module")
def driver():
    with chromium() as driver:
        driver.implicitly_wait(10)
        yield driver


@pytest.fixture
def browser(driver):
    emulate(driver, 1280, "light", 800)
    yield driver
    assert driver.get_log("browser") == []


def find(browser, path):
    """Waits for an element, by its XPath."""
    return browser.find_element("xpath", path)


def texts(browser, selector):
    """The words of each element that a CSS selector finds just now."""
    script = "return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)"
    return [" ".join(each.split()) for each in browser.execute_script(script, selector)]


def box(browser, selector):
    script = "return document.querySelector(arguments[0]).getBoundingClientRect().toJSON()"
    return browser.execute_script(script, selector)


def search(browser, address, typed):
    """The first hit."""
    browser.get(address)
    find(browser, "//input[@type='search']").send_keys(f"{typed}\n")
    return find(browser, "//*[@id='results']//li")


# Search


@pytest.mark.parametrize("where", ["server", "disk"])
def test_search_and_click_through_a_chart_to_a_called_procedure(browser, where, server, site):
    browser.get(server.url if where == "server" else site())
    find(browser, "//input[@id='search']").send_keys("Laptop choose quo")
    find(browser, "//*[@id='found'][.='1 match']")
    find(browser, "//*[@id='results']//a[.='Purchase_Laptop']").click()
    find(browser, "//button[.='Fit']").click()
    find(browser, "//*[name()='a'][contains(., 'get_authorization')]").click()
    find(browser, f"{DOCK}//a[.='Get_Authorization']").click()
    assert find(browser, "//h1[starts-with(., 'Get_Authorization')]")


@pytest.mark.parametrize(
    ("typed", "first"),
    [("unsound", "Stuck"), ("große", "Awkward"), ("査", "Awkward"), ("onerror", MARKUP)],
)
def test_search_from_another_page(browser, server, typed, first):
    hit = search(browser, f"{server.url}sources", typed)
    assert hit.find_element("css selector", "a").text == first


@pytest.mark.parametrize(
    ("typed", "title", "match", "marked"),
    [
        ("tampering", "Take a return", "tampering", ".dock .documentation mark"),
        ("restocking", "Take a return", "Restocking", ".dock h2 mark"),
        ("unbroken", "Take a return", "unbroken", ".dock h2 mark"),
        ("returns.bpmn", "returns.bpmn", "returns", "h1 mark"),
        ("invoices", "Handle invoice", "invoice", "h1 mark"),
        ("followedBy", "followedBy", "followedBy", ":target mark"),
        ("director", "Approver", "director", "tr:target mark"),
        ("sourcing", "Sourcing", "Sourcing", ":target mark"),
    ],
)
def test_a_match_is_in_the_snippet_and_marked_on_arrival(
    browser, site, typed, title, match, marked
):
    search(browser, site("sources"), typed)
    link = find(browser, f"//*[@id='results']//a[@class='title'][.='{title}']")
    hit = link.find_element("xpath", "..")
    assert match in [each.text for each in hit.find_elements("css selector", "mark")]
    assert len(hit.text) < 400
    link.click()
    assert browser.find_element("css selector", marked).is_displayed()
    assert match in texts(browser, marked)


def test_the_count_of_unsound_procedures_leads_to_a_filter(browser, site):
    browser.get(site())
    find(browser, "//a[.='1 is unsound.']").click()
    assert texts(browser, ".listing .title") == ["Stuck"]
    assert texts(browser, ".filters [aria-current]") == ["1 unsound"]
    find(browser, "//input[@id='search']").send_keys("file")  # which sound ones have too
    find(browser, "//*[@id='found'][.='1 match']")


# Charts


def is_whole(browser):
    picture, frame = box(browser, ".canvas svg"), box(browser, ".canvas")
    inside = picture["right"] <= frame["right"] and picture["bottom"] <= frame["bottom"]
    from_start = picture["left"] >= frame["left"] and picture["top"] >= frame["top"]
    return inside and from_start and box(browser, ".zoom")["bottom"] <= 800


def test_a_chart_opens_whole_and_can_be_zoomed(browser, site):
    browser.get(site(INVOICE))
    assert is_whole(browser)
    find(browser, "//*[name()='g'][@id='record']").click()
    assert find(browser, DOCK).is_displayed() and is_whole(browser)
    for _ in range(3):
        find(browser, "//button[@title='Zoom in']").click()
    assert not is_whole(browser)


def test_fitting_shows_all_of_a_tall_chart(browser, corpus):
    browser.get(corpus(TRAVEL))
    find(browser, "//button[@title='Zoom in']").click()
    find(browser, "//button[@title='Fit the whole chart']").click()
    assert is_whole(browser)


def test_dragging_from_a_task_pans(browser, site):
    browser.get(site(INVOICE))
    for _ in range(3):
        find(browser, "//button[@title='Zoom in']").click()
    task = find(browser, "//*[name()='g'][@id='review']")
    browser.execute_script(
        "arguments[0].scrollIntoView({block: 'nearest', inline: 'center'})", task
    )
    before = box(browser, ".canvas svg")["left"]
    drag = module("selenium.webdriver").ActionChains(browser, duration=0).click_and_hold(task)
    drag.move_by_offset(-20, 0).move_by_offset(-40, 0).release().perform()
    assert box(browser, ".canvas svg")["left"] == pytest.approx(before - 60, abs=1)
    assert browser.current_url == site(INVOICE) and not find(browser, DOCK).is_displayed()


def test_a_source_shows_its_whole_collaboration_as_it_was_drawn(browser, corpus):
    browser.get(corpus("C.2.0.bpmn"))
    drawn = " ".join(texts(browser, ".canvas svg"))
    assert all(pool in drawn for pool in ("Carrier", "Credit Card Company", "Customer", "Amazon"))
    find(browser, "//button[.='Fit']").click()
    find(browser, "//*[name()='a'][contains(., 'Take Payment')]").click()
    find(browser, f"{DOCK}//h2[.='Take Payment']")
    assert texts(browser, "h1")[0].startswith("Credit Card Company")
    assert "Carrier" in texts(browser, ".canvas svg")[0]


# Steps, and what they are bound to


def test_a_step_has_a_panel_with_a_link_that_opens_it_again(browser, site):
    browser.get(site("returns.bpmn/p"))
    find(browser, "//*[name()='a'][contains(., 'Inspect parcel')]").click()
    assert "Photograph any tampering" in find(browser, DOCK).text
    address = find(browser, f"{DOCK}//a[.='Link to this step']").get_property("href")
    assert address == browser.current_url
    find(browser, DOCK).send_keys("\ue00c")  # Escape
    assert not find(browser, DOCK).is_displayed()
    browser.get(site())
    browser.get(address)
    assert texts(browser, ".dock h2") == ["Inspect parcel"]
    assert "Inspect parcel" in texts(browser, ".canvas .selected")[0]


@pytest.mark.parametrize(
    ("procedure", "fact", "name", "kind"),
    [
        ("shop/payment.bpmn/payment", "Topic", "charge-card", "Topics"),
        ("shop/payment.bpmn/payment", "Reads", "amount", "Variables"),
        ("shop/order.bpmn/order", "Form", "approval", "Forms"),
        ("shop/order.bpmn/order", "Sends", "orderApproved", "Messages"),
    ],
)
def test_what_a_step_is_bound_to_has_a_page_that_leads_back(
    browser, site, procedure, fact, name, kind
):
    browser.get(site(procedure))
    link = f"//dd[preceding-sibling::dt[1]='{fact}']/a[.='{name}']"
    step = find(browser, f"//section[.{link}]").get_attribute("id").removeprefix("about:")
    find(browser, f"//*[name()='g'][@id='{step}']").click()
    find(browser, DOCK + link).click()
    assert (texts(browser, "h1"), texts(browser, ".crumbs")) == ([name], [kind])
    find(browser, f"//*[@id='page:uses']//a[contains(@href, '{procedure}/index.html#{step}')]")


def test_a_panel_has_the_names_of_inputs_and_no_values(browser, site):
    browser.get(site("shop/payment.bpmn/payment"))
    assert "token" in texts(browser, ".panel dd")
    assert (
        "not-a-real-token" not in browser.page_source and "pay.example" not in browser.page_source
    )


def test_a_decision_shows_its_table_and_who_asks_for_it(browser, site):
    browser.get(site("approver.dmn"))
    find(browser, "//main//a[.='Approver']").click()
    assert texts(browser, "[id='row:3'] td") == ["(1000..10000]", "-", '"manager"']
    assert "Unique" in find(browser, "//main/header").text
    find(browser, "//*[@id='page:uses']//p/a").click()
    assert find(browser, f"{DOCK}//dd[preceding-sibling::dt[1]='Decided by']").text == "Approver"


# Behaviour


def test_a_task_is_not_both_never_done_and_in_a_run(browser, corpus):
    browser.get(corpus("B.2.0.bpmn/WFP-6-2"))
    run, never = texts(browser, ".run a"), texts(browser, ".never a")
    assert run and "Task 24" not in never and set(run).isdisjoint(never)


def test_compensations_sometimes_happen(browser, corpus):
    browser.get(corpus(TRAVEL))
    assert {"Cancel Hotel", "Cancel Flight"} <= set(texts(browser, ".sometimes a"))
    assert texts(browser, ".never a") == []


def test_only_pools_with_a_message_flow_between_them_are_partners(browser, corpus):
    browser.get(corpus("C.2.0.bpmn/WFP-Page_1-1"))
    assert texts(browser, "[id='page:calls'] :is(h3, a)") == ["Exchanges messages with", "Customer"]


def test_a_stuck_join_is_marked_linked_and_explained(browser, corpus):
    browser.get(corpus("p6_stuck.bpmn/Process_1"))
    problem = find(browser, "//*[@id='page:problems']/div")
    assert "waits for the branch from 'E Task" in problem.text and "Gateway_" not in problem.text
    assert browser.find_element("css selector", ".fault").get_attribute("id").endswith("1ryxq01")
    tasks = [
        each.partition(": ")[2] for each in texts(browser, ".problem .step:has(.badge) > title")
    ]
    badges = [
        " ".join(pair)
        for pair in zip(texts(browser, ".problem .canvas .badge"), tasks, strict=True)
    ]
    assert sorted(badges) == texts(browser, ".run li:has(.turn)") and len(badges) == 8
    problem.find_element("css selector", "h3 a").click()
    assert texts(browser, ".dock h2") == ["parallel gateway"]
    assert browser.current_url.endswith("#Gateway_1ryxq01")


def test_health_leads_from_a_broken_rule_and_a_finding_to_their_steps(browser, site):
    browser.get(site())
    find(browser, "//nav/a[.='Health']").click()
    assert texts(browser, "h1") == ["Health fails"]
    assert texts(browser, ".rules h3") == ["Checked first holds", "Approved first broken"]
    assert "1unsound" in texts(browser, "[id='page:procedures'] li")
    find(browser, "//*[@id='rule:2']//summary").click()
    find(browser, "//*[@id='rule:2']//ol//a[.='Choose Supplier']").click()
    find(browser, f"{DOCK}//h2[.='Choose Supplier']")
    assert "Approved first: broken" in find(browser, "//*[@id='page:findings']").text
    browser.back()
    find(browser, "//details[contains(summary, 'deadlock')]//a").click()
    find(browser, f"{DOCK}//h2[.='parallel gateway']")


# People and names


def test_a_pool_shows_its_procedures_and_the_tasks_of_its_lanes(browser, site):
    browser.get(site("agent/finance"))
    assert texts(browser, "[id='page:pools'] .title") == ["Handle invoice"]
    assert "Review invoice" in find(browser, "//section[h3='Approver']").text
    # Another file has an Accountant too, who is in no pool.
    assert "Transfer Money" not in find(browser, "//section[h3='Accountant']").text


def test_who_does_what(browser, site):
    browser.get(site())
    find(browser, "//nav/a[.='People']").click()
    table = "[aria-label='Who does what in Order goods']:has([href*='ordering'])"
    assert texts(browser, f"{table} thead th") == ["Task", "Buyer", "Budget Owner"]
    assert texts(browser, f"{table} tbody td") == ["●", "", "", "●", "●", ""]
    assert "no lane" in find(browser, "//th[a='File Papers']").text


def test_the_scheme_is_a_tree_with_the_steps_under_each_concept(browser, site):
    browser.get(site("paying.bpmn/pay", "#transfer"))
    find(browser, f"{DOCK}//a[.='Payment']").click()
    assert texts(browser, ":target strong") == ["Payment"]
    assert texts(browser, ".tree > li > * > summary strong") == [
        "Procurement",
        "Finance",
        "Control",
    ]
    for parent in ("Finance", "Control"):
        find(browser, f"//details[summary/strong='{parent}']//strong[.='Invoice verification']")
    task = find(browser, "//details[summary/strong='Payment']//a[.='Transfer Money']")
    find(browser, "//summary[strong='Finance']").click()
    assert not task.is_displayed()


@pytest.mark.parametrize(
    ("name", "user"), [("Available", "Get_Authorization"), ("constraint", "Purchase_Laptop")]
)
def test_a_predicate_and_a_role_show_their_uses(browser, site, name, user):
    search(browser, site(), name).find_element("css selector", "a").click()
    assert texts(browser, "h1") == [name]
    assert user in texts(browser, "[id='page:uses'] .title")


def test_job_roles_are_told_from_the_roles_of_arguments(browser, site):
    browser.get(site("types"))
    assert "Roles" not in texts(browser, "h2 a") and "Argument roles" in texts(browser, "h2 a")
    find(browser, "//h2/a[contains(., 'job roles')]").click()
    assert "Clerk" in texts(browser, ".title")


def test_turtle_is_a_named_download(browser, site):
    browser.get(site(INVOICE))
    link = find(browser, "//*[@id='page:downloads']//a[.='Turtle']")
    assert link.get_attribute("download") == "Handle invoice.ttl"
    assert len(footer := texts(browser, "footer a")) == len(set(footer))


# Every kind of page


def test_a_page_can_be_read_without_scripts(browser, site):
    browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    try:
        browser.get(site())
        find(browser, "//a[.='Take a return']").click()
        find(browser, "//*[name()='a'][contains(., 'Inspect parcel')]").click()
        assert "Photograph any tampering" in browser.find_element("css selector", ":target").text
    finally:
        browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})


# The words that are spread over two lines, and the tabs that are not wholly on the screen.
CUT = """
const cut = [...document.querySelectorAll(".bar a")].filter((tab) => {
  const { left, right } = tab.getBoundingClientRect();
  return left < 0 || right > document.documentElement.clientWidth;
}).map((tab) => tab.textContent);
const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
while (walker.nextNode()) {
  const text = walker.currentNode;
  if (text.parentElement.closest("svg, .iri")) continue;
  for (const word of text.data.matchAll(/[A-Za-z]{2,}/g)) {
    const range = new Range();
    range.setStart(text, word.index);
    range.setEnd(text, word.index + word[0].length);
    if (range.getClientRects().length > 1) cut.push(word[0]);
  }
}
return cut;
"""


@pytest.mark.parametrize(
    "path",
    [
        *("", "?q=invoice", "health", "people", "types", "classification", "agent/finance"),
        *(f"{INVOICE}#review", "stuck.bpmn/p", "invoice.bpmn", "approver.dmn/approver"),
        *("binding/variable", "binding/variable/amount"),
    ],
)
def test_axe_finds_nothing_and_a_phone_cuts_nothing(browser, site, path):
    axe = ROOT / "tests/node_modules/axe-core/axe.min.js"
    if not axe.exists():
        pytest.skip("needs npm install in tests/")
    folder = path.partition("#")[0].partition("?")[0]
    browser.get(site(folder, path.removeprefix(folder)))
    browser.execute_script(axe.read_text(encoding="utf-8"))
    for width, scheme in [(1280, "light"), (360, "dark")]:
        emulate(browser, width, scheme)
        run = "return axe.run({preload: false}).then((found) => found.violations)"
        assert [
            (each["id"], each["nodes"][0]["html"]) for each in browser.execute_script(run)
        ] == []
        assert browser.execute_script("return document.documentElement.scrollWidth") <= width
        assert browser.execute_script(CUT) == []
