import os
from pathlib import Path

import pytest


def pytest_addoption(parser):
    parser.addoption(
        "--checkouts",
        type=Path,
        metavar="DIR",
        help="also run tests/checkouts, on the public repositories checked out in DIR",
    )


def pytest_ignore_collect(collection_path, config):
    if collection_path.name == "checkouts" and not config.getoption("checkouts"):
        return True
    return None


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Keeps what `ppl publish` remembers out of the user's cache."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def checkout(request):
    """Gives the folder of a public repository, by the repository's name."""

    def folder(name):
        path = request.config.getoption("checkouts") / name
        return path if path.is_dir() else pytest.skip(f"needs a checkout of {name}")

    return folder


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI has everything that the tests need, so a skip there hides a fault."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
    return report
