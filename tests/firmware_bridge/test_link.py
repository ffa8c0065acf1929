"""The cases that a well-behaved box on a good line never brings about."""

from firmware_bridge.link import BoxLink, LinkStatus
from firmware_bridge.messages import Acknowledge, Heartbeat, KeptReport, encode


def report(number, oldest=1, boot=7, kind_code=3):
    return encode(KeptReport(boot, oldest, number, kind_code, 0, 0, 0))


def heartbeat(oldest, upcoming, boot=7):
    return encode(Heartbeat(boot, oldest, upcoming, 0, 750, 750, 38, 750))


def told(link, data, now_s=0.0):
    events = link.receive(data, now_s)
    return [item if isinstance(item, LinkStatus) else (item.number, item.kind) for item in events]


def test_a_report_waits_for_the_one_before_it_and_presence_for_both():
    link = BoxLink((7, 0), 1.0)
    assert told(link, report(2) + heartbeat(1, 3)) == []
    assert told(link, report(1) + report(1) + heartbeat(1, 3)) == [
        (1, "pushed_back"),
        (2, "pushed_back"),
        LinkStatus.UP,
    ]


def test_a_new_log_starts_wherever_the_box_is():
    assert told(BoxLink(None, 1.0), report(40, oldest=40)) == [(40, "pushed_back")]


def test_a_boot_whose_first_reports_went_elsewhere_is_marked():
    link = BoxLink((6, 90), 1.0)
    assert told(link, report(40, oldest=40)) == [(39, "overflow"), (40, "pushed_back")]


def test_nothing_is_acknowledged_until_it_is_logged_and_then_until_the_box_forgets_it():
    link = BoxLink(None, 1.0)
    link.receive(report(1) + heartbeat(1, 2), 0)
    assert link.bytes_to_send() == b""
    link.acknowledge(7, 1)
    assert link.bytes_to_send() == encode(Acknowledge(7, 1))
    link.receive(heartbeat(1, 2), 0)
    assert link.bytes_to_send() == encode(Acknowledge(7, 1))
    link.receive(heartbeat(2, 2), 0)
    assert link.bytes_to_send() == b""


def test_noise_echoes_and_unknown_reports_are_silence():
    link = BoxLink(None, 1.0)
    assert told(link, heartbeat(1, 1)) == [LinkStatus.UP]
    junk = b"noise" + encode(Acknowledge(7, 1)) + report(1, kind_code=99)
    assert told(link, junk, 0.9) == []
    assert told(link, junk, 1.1) == [LinkStatus.DOWN]
    assert told(link, b"", 5) == []


def test_an_early_report_does_not_pass_into_the_next_boot():
    link = BoxLink((7, 0), 1.0)
    assert told(link, report(2) + report(1, boot=8, kind_code=0)) == [(1, "booted")]
