"""The site's frame around the pages that only a server has, and its notice that data is old."""

import re
from http import HTTPStatus

from ppl_rdf.web.server.messages import Reply, Request
from ppl_rdf.web.site.contents import Page, Special
from ppl_rdf.web.site.pages import Site
from ppl_rdf.web.site.renderer import render


def way_to_top(request: Request) -> str:
    """The top of the site as a relative address, which also holds under a proxy's prefix."""
    return "../" * (request.path.count("/") - 1) or "./"


def framed_page(
    site: Site, request: Request, template: str, title: str, status: int = 200, **values: object
) -> Reply:
    """A template as a page of the site, at the request's address."""
    page = Page("", title, Special(template), f"{template}/")
    body = site.html(template, page, way_to_top(request), {}, **values)
    return Reply(with_notice(body, request), "text/html", status)


def refusal_page(site: Site, request: Request) -> Reply:
    """The page for a refusal, whose status and reason are the request's body."""
    status, _, reason = request.body.decode().partition(" ")
    refused = HTTPStatus(int(status))
    title = refused.phrase.capitalize()
    return framed_page(site, request, "refused", title, refused.value, reason=plain(reason))


def with_notice(page: bytes, request: Request) -> bytes:
    """A page, with a notice at its head if the library is not current."""
    if not request.notice:
        return page
    notice = render("stale.html", notice=request.notice)
    return re.sub(rb"<main\b[^>]*>", lambda tag: tag[0] + notice, page, count=1)


def plain(reason: str) -> str:
    """An error as a sentence, without what the command line puts before it."""
    text = re.sub(r"(?m)^(ppl|query): error: ", "", reason.strip())
    return text[:1].upper() + text[1:]
