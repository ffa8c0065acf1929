"""How long verify.html takes over a bundle in Chromium, beside `faro-hw audit verify`.

    python benchmarks/proof.py [--deals 1 100 500] [--folder DIR]

Every deal is dealt in full, with a camera, a box, the largest pictures and a bet before each turn.
Times are by the clock, and the middle of three: the page's from choosing the file to the verdict,
and the command's from its launch. The command also recomputes the payouts. It needs 3 MB of disk
a deal. Exits 1 if the target is missed.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from importlib.resources import files
from pathlib import Path

from log import FARO_HW, LARGEST_PICTURE_BYTES, Dealer
from playwright.sync_api import Browser, sync_playwright

from faro_hw.game.book import requests
from faro_hw.game.deal import TURNS
from faro_hw.records.format.commands import Action, Command, UseBook
from faro_hw.records.format.values import Operator

PAGE = Path(str(files("faro_hw.audit.log") / "verify.html"))
TARGET_DEALS, TARGET_S = 100, 10.0
RUNS = 3
HAS_VERDICT = "() => /^(Verified|FAILED)/.test(document.querySelector('[role=status]').textContent)"


class BookingDealer(Dealer):
    def __init__(self, data: Path, picture_bytes: int = LARGEST_PICTURE_BYTES) -> None:
        super().__init__(data, ("camera", "box"), picture_bytes)
        if not self.committer.state.book.players:
            self.do(UseBook(request=requests.Join("Ada")))
            self.do(UseBook(request=requests.Buy("Ada", Decimal(100_000))))

    def deal_with_bets(self) -> None:
        for shown, _ in enumerate(self.deal(), start=1):
            if shown % 2 and shown < 2 * TURNS:
                self.do(UseBook(request=requests.Place("Ada", "high", Decimal(1))))

    def do(self, action: Action) -> None:
        operator, seq = Operator(name="Dealer", badge=1), self.committer.state.seq
        self._give(Command(id=uuid.uuid4().hex, based_on=seq, operator=operator, action=action))


def audit(*arguments: str | Path) -> None:
    subprocess.run([*FARO_HW, "audit", *arguments], check=True, capture_output=True)


def command_s(bundle: Path) -> float:
    started = time.perf_counter()
    audit("verify", bundle)
    return time.perf_counter() - started


def page_s(browser: Browser, bundle: Path) -> float:
    with browser.new_page() as page:
        page.goto(PAGE.as_uri())
        started = time.perf_counter()
        page.locator("input[type=file]").first.set_input_files(bundle)
        page.wait_for_function(HAS_VERDICT, polling=20, timeout=600_000)
        taken_s = time.perf_counter() - started
        if not (said := page.get_by_role("status").inner_text()).startswith("Verified"):
            sys.exit(said)
        return taken_s


def middle(measure: Callable[[], float]) -> float:
    return statistics.median(measure() for _ in range(RUNS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--deals", type=int, nargs="+", default=[1, TARGET_DEALS, 500])
    parser.add_argument("--folder", type=Path, help="where to make the temporary log")
    arguments = parser.parse_args()
    missed = False
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder, sync_playwright() as tools:
        browser = tools.chromium.launch(executable_path=shutil.which("chromium"))
        data = Path(folder) / "data"
        dealer = BookingDealer(data)
        for deals in sorted(arguments.deals):
            while dealer.committer.state.deal.number < deals:
                dealer.deal_with_bets()
            bundle = Path(folder) / f"{deals}.zip"
            audit("export", "--data", data, "--deal", f"1-{deals}", "--out", bundle)
            page = middle(partial(page_s, browser, bundle))
            command = middle(partial(command_s, bundle))
            text = (
                f"Deals: {deals}, {bundle.stat().st_size / 1e6:.0f} MB. The page takes "
                f"{page:.2f} s and the command {command:.2f} s ({page / command:.2f} times)"
            )
            if deals == TARGET_DEALS:
                missed = page >= TARGET_S
                text += ": MISSED" if missed else ": met"
            print(text, flush=True)
        dealer.log.close()
    sys.exit(missed)


if __name__ == "__main__":
    main()
