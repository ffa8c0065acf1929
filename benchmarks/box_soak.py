"""Seeded pulls through the compiled firmware under simavr, over a line that corrupts bytes.

python -m benchmarks.box_soak
"""

from firmware_bridge.messages import Report
from tests.firmware_bridge.rig import FirmwareBoard
from tests.firmware_bridge.soak import Soak
from tests.firmware_bridge.wired import Wired

PULLS = 10_000


def soak(title: str, survivable: bool) -> None:
    """It stops with an assertion if a pull is counted twice, misjudged or lost without a mark."""
    run = Soak(FirmwareBoard(), seed=1, survivable=survivable)
    missing = run.run(PULLS)
    overflows = sum(report.kind == "overflow" for report in run.log)
    print(f"{title}: {PULLS - missing} of {PULLS} pulls logged once each")
    print(f"  {missing} missing, each at a power cut or one of {overflows} overflows")
    print("  " + ", ".join(f"{name} {count}" for name, count in sorted(run.faults.items())))


def latency() -> None:
    """From the card leaving the outer beam to the last byte of its report, in simulated time."""
    box = Wired(FirmwareBoard())
    delays_ms = []
    for phase_ms in range(200):
        box.board.wait(phase_ms)
        box.board.enter_slit()
        box.board.leave_slit(1)
        delay_ms, pulled = 0, False
        while not pulled:
            delay_ms += 1
            for item in box.link.receive(box.board.exchange(b"", 1), box.now_s):
                if isinstance(item, Report):
                    box.log(item)
                    pulled = item.kind == "pull"
        delays_ms.append(delay_ms)
        box.advance(0.1)
    delays_ms.sort()
    print(f"Pull to report: median {delays_ms[100]} ms, longest {delays_ms[-1]} ms, of 200")


if __name__ == "__main__":
    latency()
    soak("Unplugs, resets and restarts", survivable=True)
    soak("With power cuts and long absences too", survivable=False)
