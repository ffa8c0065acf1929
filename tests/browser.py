"""Fixtures that drive a real Chromium. Import both into a conftest.py to use `open_page`."""

import pytest
from playwright.sync_api import expect, sync_playwright

TELEVISION = {"width": 1920, "height": 1080}
TABLET = {"width": 1024, "height": 768}
PHONE = {"width": 390, "height": 844}
# Only there to stop a hang.
TIMEOUT_MS = 60_000
# Lets a test put time between two clicks without waiting.
_CLICK_CLOCK = """
window.clickClockMs = 0;
addEventListener("click", (event) => {
  Object.defineProperty(event, "timeStamp", { value: event.timeStamp + clickClockMs });
}, { capture: true });
"""

expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="module")
def chromium(program):
    # For a module, not the session: while Playwright runs, its thread can start no other loop.
    executable = program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=["--disable-gpu"])
        yield browser
        browser.close()


@pytest.fixture
def open_page(chromium):
    """Opens an address as a new device, with cookies of its own and without animations.

    A script error, or anything that the content security policy blocks, fails the test. With
    `fake_clock`, time runs as usual, and `page.clock` can also move it forward.
    """
    contexts, faults = [], []

    def note_blocked(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(url, size=TABLET, *, fake_clock=False, **options):
        context = chromium.new_context(viewport=size, **{"reduced_motion": "reduce", **options})
        contexts.append(context)
        context.set_default_timeout(TIMEOUT_MS)
        context.add_init_script(_CLICK_CLOCK)
        if fake_clock:
            context.clock.install()
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", note_blocked)
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
