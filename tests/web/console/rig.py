"""A running service with three operators, and helpers that drive its console."""

import itertools
from contextlib import contextmanager

import httpx
from playwright.sync_api import expect

from faro_hw.records.format.commands import Command
from faro_hw.records.format.values import Operator
from faro_hw.service.app import Service
from faro_hw.service.settings import load_settings
from faro_hw.web.auth.operators import Operators
from tests.browser import TABLET
from tests.support import free_port

STAFF = {
    "Bea": ("246810", ["dealer", "supervisor"]),
    "Dan": ("1357", ["dealer"]),
    "Sue": ("97531", ["supervisor"]),
}
# Longer than the page's window for a double touch.
BETWEEN_TOUCHES_MS = 400
SESSION_CHECK_MS = 3000

_ids = itertools.count()


def add_operators(data, *names):
    for name in names:
        Operators(data).add(name, *STAFF[name])


@contextmanager
def running(data, devices=None, port=None, **overrides):
    places = {"data": data, "web.http": f"127.0.0.1:{port or free_port()}"}
    settings = load_settings(None, places | {"mqtt.embedded_port": free_port()} | overrides)
    events = []
    with Service(settings, devices, events.append) as service:
        service.events = events
        yield service


def do(service, **action):
    """A command that does not come from the console under test."""
    operator = Operator(name="Elsewhere", badge=99, supervisor=True)
    command = Command(id=f"other {next(_ids)}", based_on=None, operator=operator, action=action)
    return service.table.submit(command)


def key_in(service, cards):
    for card in cards:
        do(service, do="key", card=card)


@contextmanager
def client(service, name=None):
    with httpx.Client(base_url=f"{service.web_url}/console/api/", trust_env=False, timeout=60) as c:
        if name:
            c.post("sign-in", json={"name": name, "pin": STAFF[name][0]}).raise_for_status()
        yield c


def command_body(service, **action):
    return {"id": f"test {next(_ids)}", "based_on": service.table.state.seq, "action": action}


def sign_in(page, name, pin=None):
    page.get_by_label("Name").fill(name)
    page.get_by_label("PIN").fill(pin or STAFF[name][0])
    page.get_by_label("PIN").press("Enter")


def open_console(open_page, service, name="Bea", size=TABLET, view="deal", **options):
    page = open_page(f"{service.web_url}/console#{view}", size, **options)
    sign_in(page, name)
    expect(page.locator(".phase")).to_be_visible()
    return page


def check_session_now(page):
    """Skips the wait for the page's next session check. The page needs `fake_clock`."""
    page.clock.fast_forward(SESSION_CHECK_MS)


def _pause_between_touches(page):
    page.evaluate(f"clickClockMs += {BETWEEN_TOUCHES_MS}")


def touch(within, label):
    """Touch a button as a person would, and not as the second half of a double touch."""
    button = within.get_by_role("button", name=label, exact=True)
    _pause_between_touches(button.page)
    button.click()


def touch_layout(page, x, y):
    """Touch a point of the layout's grid."""
    layout = page.locator(".layout")
    box = layout.bounding_box()
    _pause_between_touches(page)
    layout.click(position={"x": box["width"] * x / 28, "y": box["height"] * y / 16})


def answer(page, text):
    """Type into the dialog that is open."""
    field = page.get_by_role("dialog").locator("input")
    field.fill(text)
    field.press("Enter")
