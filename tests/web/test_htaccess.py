import http.client
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.command import ppl
from tests.external import program
from tests.web.models import write_hard_models
from tests.web.serving import free_port, running

MODULES = ("mpm_prefork", "authz_core", "dir", "mime", "rewrite", "headers")


@pytest.fixture(scope="module")
def apache():
    command, port = program("apache2"), free_port()
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)  # Apache does not read as root
        models = write_hard_models(folder / "models")
        ppl("publish", models, "--base", "https://example.com/p/", "-o", folder / "www/p")
        settings = [f"LoadModule {m}_module /usr/lib/apache2/modules/mod_{m}.so" for m in MODULES]
        settings += [f"Listen 127.0.0.1:{port}", "ServerName localhost", "User nobody"]
        settings += ["Group nogroup", "PidFile pid", "ErrorLog log", "TypesConfig /dev/null"]
        settings += ["DocumentRoot www", "<Directory />", "AllowOverride FileInfo Indexes"]
        (folder / "conf").write_text("\n".join([*settings, "</Directory>\n"]))
        with running([command, "-X", "-d", folder, "-f", "conf"], port):
            yield port


def get(port, path, accept):
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as link:
        link.request("GET", path, headers={"Accept": accept})
        return link.getresponse()


@pytest.mark.parametrize("path", ["/p/", "/p/stuck.bpmn/p", "/p/event-type/ready%3F"])
@pytest.mark.parametrize(
    ("accept", "file"),
    [
        ("text/html,application/xhtml+xml,*/*;q=0.8", "index.html"),
        ("*/*", "index.ttl"),
        ("text/html;q=0.5, application/ld+json", "index.jsonld"),
        ("text/turtle;q=0, application/rdf+xml;q=0.4", "index.rdf"),
    ],
)
def test_apache_negotiates(apache, path, accept, file):
    response, address = get(apache, path, accept), f"{path.rstrip('/')}/{file}"
    assert (response.status, response.headers["Vary"]) == (303, "Accept")
    assert response.headers["Location"] == f"http://127.0.0.1:{apache}{address}"
    assert get(apache, address, accept).status == 200


def test_rdf_has_its_media_type(apache):
    for path in ("/p/dump.ttl", "/p/.well-known/void"):
        assert get(apache, path, "*/*").headers.get_content_type() == "text/turtle"
