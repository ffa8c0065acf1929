"""What years of deals in the log cost: starting, logging a card, verifying, backups and space.

    python benchmarks/log.py [--deals 20000] [--folder DIR]

A long log is built by copying the records of one real deal, 100 deals to a transaction, with its
pictures pruned. So it has one signature a deal, where a table's has about 28; the cost of those
is in the line for deals dealt in full. Times are processor time, but for the one that says
otherwise. It needs 1.3 GB of disk, and 0.1 MB a deal. Exits 1 if a target is missed.
"""

import argparse
import os
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from itertools import count
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

from faro_common.cards import PACK
from faro_hw.audit.log.appending import Step
from faro_hw.audit.log.reader import LogReader
from faro_hw.audit.log.segment import log_segment
from faro_hw.audit.log.writer import DEAL_BYTES, Log
from faro_hw.audit.verify.verifier import verify
from faro_hw.records.fold import apply, carried
from faro_hw.records.format import facts
from faro_hw.records.format.entries import Entry
from faro_hw.records.format.values import Setup
from faro_hw.records.state import TableState
from faro_hw.table import inputs
from faro_hw.table.committer import Committer
from faro_hw.table.settings import TimingSettings
from firmware_bridge.messages import Report
from vision.sightings import MotionStarted, Sighting, Transition

FARO_HW = (sys.executable, "-m", "faro_hw")
LARGEST_PICTURE_BYTES = 20_000
DEALS_IN_FULL = 10
DEALS_KEPT = 300
DEALS_A_BATCH = 100
START_TARGET_S = 2.0
MEMORY_TARGET_MB = 200
ALIKE = 1.25
"""Two times count as the same up to this ratio."""


class Dealer:
    """Gives the table's deciding code what the camera and the box would report."""

    def __init__(
        self,
        data: Path,
        parts: tuple[str, ...] = ("camera",),
        picture_bytes: int = LARGEST_PICTURE_BYTES,
    ) -> None:
        self._picture_bytes = picture_bytes
        self.log = Log(data, "main")
        self.committer = Committer(self.log, TimingSettings())
        self._boxed, self._now_s, self._numbers = "box" in parts, 0.0, count(1)
        self._chance = random.Random(data.name)
        self._give(inputs.Started(Setup(parts=parts), None), inputs.Presence("camera", True))
        if self._boxed:
            self._give(inputs.Presence("box", True))

    def deal(self) -> Iterator[list[Entry]]:
        """Shows a face for each step, then the empty box."""
        for position, card in enumerate([*self._chance.sample(PACK, len(PACK)), None]):
            self._now_s += 2
            at_s, frame, pulled = self._now_s, round(30 * self._now_s), position > 0
            reports = []
            if self._boxed and pulled:
                reports.append(
                    Report(1, next(self._numbers), "slit_entered", None, None, at_s - 0.2)
                )
                reports.append(Report(1, next(self._numbers), "pull", "one", 38, at_s - 0.1))
            picture = self._chance.randbytes(self._picture_bytes)
            shows = "card" if card else "empty"
            transition = Transition.PULLED if pulled else Transition.LOADED
            seen = Sighting(shows, card, 0.99, at_s, frame, picture, transition)
            entries = self._give(MotionStarted(at_s - 0.3, frame - 9), *reports, seen)
            self._now_s += 1
            yield entries + self._give(inputs.Tick())

    def _give(self, *given: inputs.Input) -> list[Entry]:
        return [entry for one in given for entry in self.committer.commit(one, self._now_s)]


def build(data: Path, deals: int) -> None:
    dealer = Dealer(data)
    first, second = ([entry for face in dealer.deal() for entry in face] for _ in range(2))
    copied = [entry.record for entry in second]
    with closing(dealer.log) as log:
        state = dealer.committer.state
        for done in range(2, deals, DEALS_A_BATCH):
            steps = list(_folded(state, copied * min(DEALS_A_BATCH, deals - done)))
            log.append(steps, {})
            state = steps[-1][1]
        log.append([(facts.PicturesPruned(through_deal=deals), state)], {})
        pictures = {getattr(entry.record, "picture", None) for entry in first + second}
        log.drop_pictures(list(filter(None, pictures)))


def _folded(state: TableState, records: Sequence[facts.Record]) -> Iterator[Step]:
    for record in records:
        if isinstance(record, facts.DealStarted):
            record = record.model_copy(update={"carried": carried(state)})
        elif isinstance(record, facts.EveningCarried):
            record = facts.EveningCarried(evening=state.evening)
        state = apply(state, record)
        yield record, state


def start_s(data: Path) -> float:
    """From launch until the pages are served. The middle of three."""
    settings = data.with_suffix(".toml")
    settings.write_text('[mqtt]\nembedded_port = 0\n[web]\nhttp = "127.0.0.1:0"\n')
    command = [*FARO_HW, "run", "--config", str(settings), "--data", str(data)]
    times = []
    for _ in range(3):
        with Popen(command, stdout=DEVNULL, stderr=PIPE, text=True) as child:
            next(line for line in child.stderr or () if line.startswith("Display"))
            ticks = Path(f"/proc/{child.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
            times.append(sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"))
            child.terminate()
    return statistics.median(times)


def cost(data: Path, *command: str | Path) -> tuple[float, float]:
    """Seconds and peak megabytes of an audit command."""
    with Popen([*FARO_HW, "audit", *command, "--data", data], stdout=DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed on {data}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def card_ms(folders: Sequence[Path]) -> list[tuple[float, float]]:
    """The median processor time and time by the clock. The logs take turns, card by card."""
    dealers = [Dealer(data) for data in folders]
    times: list[list[tuple[float, float]]] = [[] for _ in folders]
    for _ in range(DEALS_IN_FULL):
        deals = [dealer.deal() for dealer in dealers]
        for _ in range(len(PACK) + 1):
            for deal, taken in zip(deals, times, strict=True):
                before = time.process_time(), time.perf_counter()
                next(deal)
                taken.append((time.process_time() - before[0], time.perf_counter() - before[1]))
    for dealer in dealers:
        dealer.log.close()
    return [
        (
            1000 * statistics.median(t[0] for t in taken),
            1000 * statistics.median(t[1] for t in taken),
        )
        for taken in times
    ]


def deal_in_full(data: Path, deals: int) -> None:
    """With a box and the largest pictures."""
    dealer = Dealer(data, ("camera", "box"))
    for _ in range(deals):
        list(dealer.deal())
    dealer.log.close()


def cost_of_a_deal(data: Path) -> tuple[float, float]:
    """Its bytes, and the seconds to verify it."""
    deal_in_full(data, DEALS_IN_FULL)
    size = sum(file.stat().st_size for file in data.iterdir())
    with closing(LogReader(data)) as reader, log_segment(reader) as segment:
        before = time.process_time()
        if fault := verify(segment).fault:
            sys.exit(str(fault))
        return size / DEALS_IN_FULL, (time.process_time() - before) / DEALS_IN_FULL


def keeping(folder: Path, deals: int) -> dict[str, tuple[float, float]]:
    data, copy = folder / "data", folder / "copy"
    deal_in_full(data, deals)
    return {
        "Verifying": cost(data, "verify"),
        "Backing up": cost(data, "backup", "--out", copy),
        "Restoring": cost(folder / "new", "restore", copy),
    }


def measure(folder: Path, deals: int) -> Iterator[tuple[str, bool]]:
    deal_bytes, deal_s = cost_of_a_deal(folder / "full")
    yield f"A deal dealt in full takes {deal_bytes / 1e6:.2f} MB", deal_bytes <= DEAL_BYTES
    print(f"It verifies in {1000 * deal_s:.0f} ms", flush=True)
    few, many = (keeping(folder / str(n), n) for n in (DEALS_KEPT // 10, DEALS_KEPT))
    for name, (many_s, many_mb) in many.items():
        few_s, few_mb = few[name]
        text = f"{name} {DEALS_KEPT} full deals: {many_s:.1f} s in {many_mb:.0f} MB"
        yield f"{text}; a tenth, {few_s:.1f} s in {few_mb:.0f} MB", many_s <= ALIKE * 10 * few_s
    long, short = folder / "long", folder / "short"
    # Elsewhere, since a child's peak memory is never counted as less than its parent's.
    with ProcessPoolExecutor(1) as builder:
        list(builder.map(build, (short, long), (deals // 10, deals)))
    print(f"{deals:,} deals take {(long / 'log.sqlite3').stat().st_size / 1e6:,.0f} MB", flush=True)

    empty_s, long_s = start_s(folder / "started"), start_s(long)
    yield f"Starting: {long_s:.2f} s; on an empty log, {empty_s:.2f} s", long_s < START_TARGET_S
    (empty_ms, empty_wall_ms), (long_ms, long_wall_ms) = card_ms([folder / "empty", long])
    text = f"A card: {long_ms:.2f} ms; in an empty log, {empty_ms:.2f} ms"
    wall = f"by the clock, {long_wall_ms:.2f} and {empty_wall_ms:.2f} ms"
    yield f"{text} ({wall})", long_ms <= ALIKE * empty_ms

    short_s, short_mb = cost(short, "verify")
    long_s, long_mb = cost(long, "verify")
    text = f"Verifying: {long_s:.0f} s; a tenth of the deals, {short_s:.1f} s"
    yield f"{text} ({long_s / short_s:.1f} times)", long_s <= ALIKE * 10 * short_s
    yield f"Its memory: {long_mb:.0f} MB; a tenth, {short_mb:.0f} MB", long_mb < MEMORY_TARGET_MB


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--deals", type=int, default=20_000, help="at least 100")
    parser.add_argument("--folder", type=Path, help="where to make the temporary logs")
    arguments = parser.parse_args()
    missed = False
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        for text, met in measure(Path(folder), arguments.deals):
            print(f"{text}: {'met' if met else 'MISSED'}", flush=True)
            missed |= not met
    sys.exit(missed)


if __name__ == "__main__":
    main()
