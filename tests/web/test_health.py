import ppl_rdf
from tests.web.models import chain
from tests.web.test_publishing import files, page, publish, words

CALLING = chain("Caller", ["Wash"]).replace("<task ", '<callActivity calledElement="gone" ')


def project(folder, rule):
    (folder / "models").mkdir(exist_ok=True)
    (folder / "models/a.bpmn").write_text(chain("A", ["Wash", "Dry"]))
    (folder / "policy.rules").write_text(rule)
    (folder / "ppl.toml").write_text(
        'sources = ["models"]\nroot = "models"\nrules = "policy.rules"'
    )
    return folder / "models"


def test_every_finding_of_the_gate_is_listed_with_no_path_of_the_disk(tmp_path):
    models = project(tmp_path, 'every "Wash" is preceded by "Dry" in "a.bpmn"')
    (models / "b.bpmn").write_text(CALLING)
    (models / "c.bpmn").write_text("<definitions")
    publish(models, site := tmp_path / "site", "--keep-going")
    findings = ppl_rdf.load(models, keep_going=True).gate().findings
    codes = {each.code for each in findings}
    assert {"broken-rule", "missing-callee", "duplicate-id", "unreadable"} <= codes
    shown = page(site, "health").get_element_by_id("page:findings")
    assert len(shown.xpath(".//li")) == len(findings)
    assert set(shown.xpath(".//summary/*[@class='tag']/text()")) == codes
    assert "missing-callee" in words(page(site, "b.bpmn/p").get_element_by_id("page:findings"))
    assert not any(bytes(tmp_path) in content for content in files(site).values())


def test_a_rule_that_names_nothing_is_told_of_and_stops_no_site(tmp_path):
    assert publish(project(tmp_path, '"Iron" occurs at most once'), tmp_path / "site").status == 0
    shown = words(page(tmp_path / "site", "health").find("body/main"))
    assert shown.startswith("Health fails") and "left out: policy.rules:1" in shown


def test_publishing_again_gives_every_page_a_new_tab(tmp_path):
    models, site = project(tmp_path, '"Wash" occurs at most once'), tmp_path / "site"
    publish(models, site)
    lanes = '<laneSet><lane id="l" name="Maid"><flowNodeRef>t0</flowNodeRef></lane></laneSet><task '
    (models / "b.bpmn").write_text(
        chain("B", ["Fold"]).replace("<task ", lanes).replace('"p"', '"q"')
    )
    publish(models, site)
    assert "People" in words(page(site, "a.bpmn/p").find("body/header"))


def test_publishing_again_follows_a_changed_rule(tmp_path):
    for rule, is_broken in [
        ('"Wash" is preceded by "Dry"', True),
        ('"Dry" is preceded by "Wash"', False),
    ]:
        publish(project(tmp_path, f"every {rule}"), tmp_path / "site")
        assert ("broken-rule" in words(page(tmp_path / "site", "a.bpmn/p"))) == is_broken
