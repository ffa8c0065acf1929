"""How long `faro-hw audit summary` takes over a month of evenings on four tables.

    python benchmarks/evenings.py [--evenings 30] [--deals 20] [--folder DIR]

Every deal is dealt in full through the table's own code, with a camera, a box, small pictures and
a bet before each turn. Times are by the clock from the command's launch, and the middle of three.
With --folder the logs are kept and used again. Exits 1 if the target is missed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from decimal import Decimal
from functools import partial
from pathlib import Path

from log import FARO_HW
from proof import BookingDealer, audit, middle

from faro_hw.records.format.commands import SetMode

TABLES = 4
TARGET_S = 5.0


def deal_month(evenings: int, deals: int, data: Path) -> Decimal:
    """Returns the book's total."""
    dealer = BookingDealer(data, picture_bytes=100)
    for _ in range(evenings if dealer.committer.state.deal.number == 0 else 0):
        dealer.do(SetMode(mode="open"))
        for _ in range(deals):
            dealer.deal_with_bets()
        dealer.do(SetMode(mode="closed"))
    dealer.log.close()
    return dealer.committer.state.book.bank


def summary_s(sources: list[str], total: Decimal) -> float:
    started = time.perf_counter()
    printed = subprocess.check_output(
        [*FARO_HW, "audit", "summary", "--json", *sources], stderr=subprocess.DEVNULL
    )
    taken_s = time.perf_counter() - started
    if sum(Decimal(json.loads(line)["bank"]) for line in printed.splitlines()) != total:
        sys.exit("The evenings do not add up to the books' total.")
    return taken_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--evenings", type=int, default=30)
    parser.add_argument("--deals", type=int, default=20, help="in each evening")
    parser.add_argument("--folder", type=Path, help="where to keep the logs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor() as pool:
        tables = [Path(arguments.folder or scratch, f"table-{n}") for n in range(TABLES)]
        total = sum(
            pool.map(partial(deal_month, arguments.evenings, arguments.deals), tables), Decimal()
        )
        logs_s = middle(partial(summary_s, [f"--data={data}" for data in tables], total))
        what = f"{TABLES} tables, {arguments.evenings} evenings of {arguments.deals} deals"
        print(f"{what}: {logs_s:.2f} s, {'met' if logs_s < TARGET_S else 'MISSED'}", flush=True)
        bundles = [str(Path(scratch, f"{data.name}.zip")) for data in tables]
        exports = [
            pool.submit(audit, "export", "--data", data, "--out", out)
            for data, out in zip(tables, bundles, strict=True)
        ]
        for export in exports:
            export.result()
        bundles_s = middle(partial(summary_s, bundles, total))
        print(f"From their bundles, where every record is read: {bundles_s:.1f} s")
    sys.exit(logs_s >= TARGET_S)


if __name__ == "__main__":
    main()
