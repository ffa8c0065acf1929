from functools import partial

import pytest

from tests.audit.verify.verifiers import PAGE_URL, by_command, by_page
from tests.browser import PHONE, TIMEOUT_MS, chromium

__all__ = ["chromium"]


@pytest.fixture(scope="module")
def shared_page(chromium):
    """One page for a whole module, since a new one costs as much as fifty bundles."""
    page, errors = chromium.new_page(viewport=PHONE, timezone_id="Asia/Tokyo"), []
    page.set_default_timeout(TIMEOUT_MS)
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error.stack))
    page.goto(PAGE_URL)
    yield page
    assert errors == []


@pytest.fixture(scope="module")
def undrawn_page(shared_page):
    """Laying out deals and loading their pictures would cost more than checking them."""
    shared_page.add_style_tag(content="body { display: none }")
    shared_page.evaluate("() => { Files.prototype.picture = () => new Promise(() => {}); }")
    return shared_page


@pytest.fixture(params=["command", "page"])
def verifier(request):
    """Runs the test with each."""
    if request.param == "command":
        return by_command
    return partial(by_page, request.getfixturevalue("undrawn_page"))
