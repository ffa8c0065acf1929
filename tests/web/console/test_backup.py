"""The sentence about the last backup, on the Table view."""

import errno
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from faro_hw.web.auth.operators import Operators
from faro_hw.web.auth.sessions import Sessions
from faro_hw.web.console.routes import Console
from tests.browser import PHONE
from tests.web.console.rig import add_operators, client, open_console, running
from tests.web.display.rig import serving

FRESH = "Last backup 2 minutes ago, in a second place too."


@pytest.fixture
def table(tmp_path):
    """A console of its own on a running table, which asks `table.status` about the backup."""
    add_operators(tmp_path, "Bea")
    table = SimpleNamespace(status=lambda: (FRESH, False))
    with running(tmp_path) as service:
        operators = Operators(tmp_path)
        staff = (operators, Sessions(operators), None)
        console = Console(service.table, None, *staff, lambda: None, None, lambda: table.status())
        with serving(console.routes) as server:
            table.web_url = server.url
            yield table
        console.stop()


def test_the_table_view_follows_the_backup_and_marks_what_needs_attention(open_page, table):
    page = open_console(open_page, table, size=PHONE, view="table")
    sentence, mark = page.locator(".backup"), page.get_by_text("Needs attention")
    expect(sentence).to_have_text(FRESH)
    expect(mark).to_have_count(0)

    stale = f"Last backup 9 days ago. /media/<b>{'W' * 80}</b> is missing."
    table.status = lambda: (stale, True)
    expect(sentence).to_have_text(stale)
    expect(mark).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_a_status_that_cannot_be_read_replaces_the_last_good_one(open_page, table):
    def unreadable():
        raise OSError(errno.EIO, "Input/output error")

    page = open_console(open_page, table, view="table")
    expect(page.locator(".backup")).to_have_text(FRESH)
    table.status = unreadable
    expect(page.locator(".backup")).to_contain_text("is not known. Input/output error.")
    expect(page.get_by_text("Needs attention")).to_be_visible()


def test_a_slow_disk_holds_up_no_other_request(table):
    asked, let_go = threading.Event(), threading.Event()

    def slow():
        asked.set()
        let_go.wait()
        return FRESH, False

    table.status = slow
    with client(table, "Bea") as bea, ThreadPoolExecutor() as threads:
        backup = threads.submit(bea.get, "backup")
        try:
            assert asked.wait(60)
            assert bea.get("session").json()["operator"]["name"] == "Bea"
        finally:
            let_go.set()
        assert backup.result().json() == {"words": FRESH, "needs_attention": False}
