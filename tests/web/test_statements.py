"""What pages say of behaviour, agents and partners, against what SPARQL finds in the dump."""

from collections import defaultdict
from urllib.parse import unquote, urljoin

import lxml.html
import pyoxigraph as ox
import pytest

import ppl_rdf
from ppl_rdf.graph.vocabulary import PPL
from ppl_rdf.web import Presentation
from tests.external import module, shared

BASE = "https://example.com/"
PREFIXES = {"ppl": PPL}


class Published:
    """The pages of a library, and its dump in a store that knows nothing of them."""

    def __init__(self, folder):
        module("jinja2")
        library = ppl_rdf.load(folder, base=BASE, keep_going=True)
        records = module("ppl_rdf.web.recorder").record_library(library)
        self.site = module("ppl_rdf.web.site.pages").Site(records, Presentation(downloads=()))
        self.store = ox.Store()
        self.store.load(self.site.loose_files(BASE)["dump.ttl"](), ox.RdfFormat.TURTLE)
        self.contents = self.site.contents
        self.procedures = {page.iri: self.html(page) for page in self.contents.procedures}

    def html(self, page):
        url = BASE + page.href
        return lxml.html.fromstring(self.site.files(page, BASE)["index.html"], base_url=url)

    def links(self, element, path):
        """The IRIs of what the links at an XPath lead to."""
        found = set()
        for link in element.xpath(path):
            url, mark, fragment = urljoin(element.base_url, link.get("href")).partition("#")
            folder = unquote(url.removeprefix(BASE).removesuffix("index.html"))
            found.add(self.contents.by_folder[folder].iri + mark + fragment)
        return found

    def graph(self, pattern):
        """The values of ?b for each value of ?a."""
        found = defaultdict(set)
        for row in self.store.query(f"SELECT ?a ?b {{ {pattern} }}", prefixes=PREFIXES):
            found[row["a"].value].add(row["b"].value)
        return found


@pytest.fixture(scope="module", params=["bpmn", "hddl"])
def published(request):
    return Published(shared(f"corpora/{request.param}"))


def test_verdicts(published):
    verdicts = published.graph("?a a ppl:Procedure ; ppl:verdict ?b")
    assert verdicts.keys() == published.procedures.keys() != set()
    for iri, page in published.procedures.items():
        assert set(page.xpath("//h1/span")[0].classes) - {"verdict"} == verdicts[iri], iri
    for verdict in ("sound", "unsound", "unknown"):
        first = published.contents.lists.get(f"verdict/{verdict}")
        pages = map(published.html, first.topic.pages if first else ())
        listed = set().union(*(published.links(page, "//td/a") for page in pages))
        assert listed == {iri for iri, found in verdicts.items() if verdict in found}


def test_what_always_sometimes_and_never_happens(published):
    tasks = published.graph("?a ppl:possibleTask ?b")
    mandatory = published.graph("?a ppl:mandatoryTask ?b")
    dead = published.graph("?b ppl:dead true ; ppl:inProcedure ?a")
    inexact = published.graph("?a ppl:exact false, ?b")
    for iri, page in published.procedures.items():
        always, sometimes, never, undecided = (
            published.links(page, f"//ul[@class='chips {each}']//a")
            for each in ("always", "sometimes", "never", "unknown")
        )
        assert (always, never) == (mandatory[iri], dead[iri] & tasks[iri]), iri
        assert sometimes | undecided == tasks[iri] - always - never, iri
        assert iri in inexact or not undecided, iri
        assert published.links(page, "//*[@id='page:problems']//ul//a") == dead[iri], iri


def test_no_run_on_a_page_has_a_step_that_the_graph_calls_dead(published):
    dead = published.graph("?a ppl:dead true, ?b")
    for iri, page in published.procedures.items():
        assert published.links(page, "//ol[@class='run']//a").isdisjoint(dead), iri


def test_partners_callees_and_callers(published):
    ends = "?m ppl:sender/ppl:inProcedure? ?{} ; ppl:receiver/ppl:inProcedure? ?{} ."
    partners = published.graph(
        f"{{ {ends.format('a', 'b')} }} UNION {{ {ends.format('b', 'a')} }}"
        " ?a a ppl:Procedure . ?b a ppl:Procedure FILTER (?a != ?b)"
    )
    related = {
        "Exchanges messages with": partners,
        "Calls": published.graph("?a ppl:possibleTask/ppl:calls ?b"),
        "Called by": published.graph("?b ppl:possibleTask/ppl:calls ?a"),
    }
    for iri, page in published.procedures.items():
        for heading, expected in related.items():
            path = f"//*[@id='page:calls']//h3[.='{heading}']/following-sibling::ul[1]//a"
            assert published.links(page, path) == expected[iri], (iri, heading)


def test_the_agents_in_each_panel_and_in_who_does_what(published):
    agents = published.graph("?a ppl:agent ?b")
    pools = published.graph("?a ppl:pool ?b")
    done_by = ".//dd[preceding-sibling::dt[1]='Done by']/a"
    shown = {}
    for iri, page in published.procedures.items():
        assert published.links(page.find(".//main/header"), done_by) == pools[iri]
        for panel in page.find_class("panel"):
            [step] = published.links(panel, ".//a[@class='permalink']")
            shown[step] = published.links(panel, done_by)
    assert {step: found for step, found in shown.items() if found} == agents
    first, ticked = published.contents.lists.get("people"), defaultdict(set)
    for page in map(published.html, first.topic.pages if first else ()):
        for cell in page.xpath("//table//td[span]"):
            [task] = published.links(cell, "../th/a")
            column = f"ancestor::table/thead/tr/th[{cell.getparent().index(cell) + 1}]/a"
            ticked[task] |= published.links(cell, column)
    assert ticked == published.graph("?p ppl:possibleTask ?a . ?a ppl:agent ?b")


def test_the_page_of_each_agent(published):
    steps, pools = published.graph("?b ppl:agent ?a"), published.graph("?b ppl:pool ?a")
    wholes, parts = published.graph("?a ppl:partOf ?b"), published.graph("?b ppl:partOf+ ?a")
    in_lanes = published.graph(
        "?p ppl:pool ?a . ?b ppl:inProcedure ?p ; ppl:lane ?l ; ppl:agent ?l"
    )
    for iri in published.graph("?a a ppl:Agent, ?b"):
        page = published.html(published.contents.by_iri[iri])
        own = published.links(page, "//*[@id='page:uses']//p/a")
        assert own == steps[iri]
        assert published.links(page, "//*[@id='page:pools']//td/a") == pools[iri]
        assert published.links(page, "//dt[.='Part of']/../dd/a") == wholes[iri]
        for section in page.xpath("//*[@id='page:parts']/section"):
            [part] = published.links(section, "h3/a")
            assert part in parts[iri] and published.links(section, ".//p/a") <= steps[part]
        assert in_lanes[iri] <= own | published.links(page, "//*[@id='page:parts']//p/a"), iri
