"""The examples in the manual run, and print what it says they do."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ppl_rdf.graph.sparql.named import named_queries
from tests.external import ROOT, module, program

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NOTES = [ROOT / "CHANGELOG.md", *ROOT.glob("ontology/**/*.md"), *ROOT.glob("examples/**/*.md")]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@pytest.fixture
def scratch(page, tmp_path, monkeypatch):
    """A folder like the repository's root, in which a page's examples may write."""
    if "$ ppl reason" in page.read_text(encoding="utf-8"):
        module("owlready2"), program("java")
        monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")  # it starts sooner
    for name in ("examples", "shapes", "ontology"):
        shutil.copytree(ROOT / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)


@pages_with("console")
def test_commands(page, scratch):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "PYTHONUNBUFFERED": "1"}
    for block in blocks(page, "console"):
        for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
            ran = subprocess.run(
                ["bash", "-c", command],
                env=environment,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
            )
            pattern = "".join(
                r"(?:.*\n)*" if line.strip() == "..." else re.escape(line.rstrip()) + r" *\n"
                for line in shown.rstrip().splitlines()
            )
            printed = ran.stdout.rstrip() + "\n" * bool(ran.stdout.strip())
            assert re.fullmatch(pattern, printed), f"$ {command}\n{ran.stdout}"


@pages_with("pycon")
def test_python(page, scratch):
    text = "\n".join(blocks(page, "pycon"))
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert doctest.DocTestRunner(optionflags=flags).run(examples).failed == 0


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", [*PAGES, *NOTES], ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    def leads_somewhere(path, anchor):
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not leads_somewhere(*link)] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_the_page_on_queries_names_every_named_query():
    page = (ROOT / "docs/queries.md").read_text(encoding="utf-8")
    assert [name for name in named_queries() if f"`{name}`" not in page] == []
