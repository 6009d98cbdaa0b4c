"""The search box of the served site, in a real browser."""

import pytest

from tests.command import MODELS
from tests.web.chromium import chromium
from tests.web.serving import serving


@pytest.fixture(scope="module")
def search():
    with serving(MODELS) as server, chromium() as browser:

        def typing(text, status):
            browser.get(server.url)
            browser.find_element("id", "search").send_keys(text)
            browser.find_element("xpath", f"//*[@id='found'][.='{status}']")
            return [link.text for link in browser.find_elements("css selector", "#results a")]

        yield typing


def test_a_search_is_widened_and_says_so(search):
    status = (
        "3 matches. Found 0 as asked, and the minimum is 1."
        " Added synonyms for the topic “lorry”: “van”."
    )
    assert set(search("lorry", status)) == {"deliver-by-van", "drive-on", "already-there"}


def test_fields(search):
    assert search("invoices agent:treasury", "1 match") == ["Pay supplier"]
