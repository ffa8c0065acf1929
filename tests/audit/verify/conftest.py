from functools import partial

import pytest

from tests.audit.verify.verifiers import PAGE_URL, by_command, by_page
from tests.browser import chromium, open_page

__all__ = ["chromium", "open_page"]


@pytest.fixture(scope="module")
def shared_page(chromium):
    """One page for many bundles. It is not drawn, since only its words are read."""
    page, errors = chromium.new_page(), []
    page.on("pageerror", lambda error: errors.append(error.stack))
    page.goto(PAGE_URL)
    page.add_style_tag(content="body { display: none }")
    yield page
    assert errors == []


@pytest.fixture(params=["command", "page"])
def verifier(request):
    """Runs the test with each."""
    if request.param == "command":
        return by_command
    return partial(by_page, request.getfixturevalue("shared_page"))
