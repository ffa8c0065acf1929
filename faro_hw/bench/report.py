"""Taking the measurements that were asked for, and formatting them."""

import logging
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from faro_hw.bench import accuracy
from faro_hw.bench.delays import time_delays
from faro_hw.bench.harness import draw_deal
from faro_hw.bench.stages import time_stages
from vision.enrollment.labels import read_labels
from vision.recognition.loading import load_reader

Figures = dict[str, Any]

_logger = logging.getLogger(__name__)


def measure_accuracy(folder: Path, deck: Path | None, sheet: Path) -> Figures:
    trials = accuracy.try_reader(load_reader(deck), read_labels(folder))
    failed = accuracy.failures(trials)
    if failed:
        accuracy.save_sheet(failed, sheet)
    listed = [{"file": str(t.picture.path), "card": t.picture.card, "read": t.read} for t in failed]
    sheet_name = str(sheet) if failed else None
    return {"accuracy": accuracy.counts(trials) | {"failures": listed, "sheet": sheet_name}}


def measure_video(video: Path, deck: Path | None, disk: Path, rounds: int) -> Figures:
    stages = time_stages(video, deck, disk, rounds)
    ratio = stages.service_s / stages.decode_s
    return {"stages": asdict(stages) | {"ratio": ratio}}


def measure_drawn_deal(disk: Path, rounds: int) -> Figures:
    with TemporaryDirectory(prefix="faro-bench-") as folder:
        _logger.info("Drawing a deal, and timing each stage.")
        deal = draw_deal(Path(folder))
        stages = measure_video(deal.video, deal.deck, disk, rounds)
        _logger.info("Playing it %d times at its own pace, which takes 50 s each.", rounds + 1)
        return stages | {"delays": asdict(time_delays(deal, disk, rounds))}


def lines(figures: Figures) -> Iterator[str]:
    if found := figures.get("accuracy"):
        yield from _accuracy_lines(found)
    if found := figures.get("stages"):
        yield from _stage_lines(found)
    if found := figures.get("delays"):
        yield f"Delay in ms, over {found['cards']} cards".ljust(44) + "median    99%"
        for name, words in (
            ("settled_to_subscriber", "the frame that is read to a subscriber"),
            ("clear_to_subscriber", "lying clear to a subscriber"),
            ("clear_to_lamps", "lying clear to the lamps, on mock pins"),
        ):
            yield f"  {words:<42}{found[name]['median_ms']:>6}{found[name]['p99_ms']:>7}"


def _accuracy_lines(found: Figures) -> Iterator[str]:
    yield (
        f"{found['right']} right, {found['refused']} refused, {found['wrong']} wrong. "
        f"Pictures of no card that were refused: {found['rightly_refused']}"
    )
    for failure in found["failures"][: found["wrong"]]:
        yield f"  {failure['file']}: {failure['card'] or 'no card'} was read as {failure['read']}"
    if found["sheet"]:
        yield f"The failures are pictured in {found['sheet']}"


def _stage_lines(found: Figures) -> Iterator[str]:
    decode_s, watch_s, service_s = found["decode_s"], found["watch_s"], found["service_s"]
    yield f"Processor time for {found['frames']} frames and {found['cards']} cards"
    for words, seconds in (
        ("decoding", decode_s),
        ("watching and reading", watch_s - decode_s),
        ("deciding, logging and publishing", service_s - watch_s),
        ("in all", service_s),
    ):
        yield f"  {words:<34}{seconds:>6.2f} s{1000 * seconds / found['frames']:>7.2f} ms a frame"
    yield f"The whole costs {found['ratio']:.2f} times decoding alone."
    yield f"Reading one face takes {found['read_ms']:.2f} ms."
    yield f"This process, with the service in it, peaked at {found['peak_mb']} MB."
