"""What the display server makes of a broker's messages, and the command that runs it alone."""

import json
from contextlib import closing
from itertools import islice

import httpx
import pytest

from faro_hw.audit.log.reader import LogReader
from faro_hw.mqtt.heartbeat import TIMEOUT_S
from faro_hw.records.format.commands import Correct
from faro_hw.web.display.relay import MAX_TABLES, Display
from faro_hw.web.display.tables import RemoteTable
from tests.audit.tampering import verify_path
from tests.brokers import Mosquitto
from tests.support import faro_hw
from tests.table.bench import EMPTY, SUPERVISOR, TableHarness
from tests.web.console.rig import running
from tests.web.display.rig import (
    DEAL,
    FINGERPRINT,
    RUN_ID,
    Tables,
    changed,
    checkpoint_at,
    display_command,
    following,
    messages,
    serving,
    state_after,
)

MID_DEAL = state_after(DEAL[:9])


def mid_deal(**fields):
    return changed(MID_DEAL, **fields).encode()


BEAT = mid_deal(heartbeat=True)
OTHER = changed(state_after(DEAL[:3]), run_id="second run").encode()
OTHERS_BEAT = changed(OTHER, heartbeat=True).encode()


def live_table(state=MID_DEAL, run_id=None):
    table = RemoteTable("main", run_id)
    table.receive("status", b"online", 0)
    table.receive("state", changed(state, heartbeat=True).encode(), 0)
    return table


def view(table, now_s=0):
    return table.view(now_s).to_json()


def shown(table, now_s):
    """The link, and how many cards are out."""
    seen = view(table, now_s)
    return seen["link"], seen["state"] and len(seen["state"]["cards"])


def tables_once(received, condition):
    """Follow a stream until its tables, by name, meet the condition."""
    values = {}
    for message in islice(received, 200):
        values |= message
        tables = {view["name"]: view for key, view in values.items() if view and key != "broker"}
        if condition(tables):
            return tables
    raise AssertionError(f"the stream never got past {list(values)}")


@pytest.fixture
def broker(program, tmp_path):
    with Mosquitto(program("mosquitto"), tmp_path) as broker:
        yield broker


@pytest.mark.parametrize(
    "payload",
    [
        b"\xff\xfe",
        b"null",
        b"[]",
        b"{}",
        b"[" * 100_000,
        MID_DEAL.encode()[:-1],
        mid_deal(deal="twelve"),
        mid_deal(cards=["<b>", *DEAL[1:9]]),
        mid_deal(cards=DEAL * 2),
        mid_deal(last_turn=None),
        mid_deal(beads={"A": []}),
    ],
    ids=lambda payload: str(len(payload)),
)
def test_a_malformed_state_is_not_live_and_is_reported_once(payload, caplog):
    table = live_table()
    table.receive("state", payload, 0)
    table.receive("state", payload, 0)
    assert view(table)["link"] == "garbled"
    assert view(table)["state"] == view(live_table())["state"]
    assert caplog.text.count("The state of table main cannot be shown") == 1
    table.receive("state", MID_DEAL.encode(), 0)
    assert view(table)["link"] == "live"


def test_a_newer_tables_extra_fields_are_dropped():
    assert view(live_table(mid_deal(novelty=1))) == view(live_table())


def test_a_number_that_json_lacks_never_reaches_a_browser():
    table = live_table(mid_deal(call={"odds": float("nan")}).decode())
    assert "NaN" not in json.dumps(view(table))


@pytest.mark.parametrize("status", [b"offline", b"ONLINE?", b""])
def test_only_online_is_live(status):
    table = live_table()
    table.receive("status", status, 0)
    assert view(table)["link"] != "live"


@pytest.mark.parametrize("first", ["state", "status"])
def test_after_a_lost_broker_both_state_and_status_must_be_received_again(first):
    payloads = {"state": BEAT, "status": b"online"}
    table = live_table()
    table.invalidate()
    table.receive(first, payloads.pop(first), 0)
    assert view(table)["link"] == "unheard"
    table.receive(*payloads.popitem(), 0)
    assert view(table)["link"] == "live"


@pytest.mark.parametrize(
    ("state", "retained"),
    [(mid_deal(), True), (mid_deal(), False), (BEAT, True)],
    ids=["stored", "passed on by a bridge", "a stored heartbeat"],
)
def test_a_retained_state_alone_is_never_live(state, retained):
    table = RemoteTable("main")
    table.receive("status", b"online", 0, retained=retained)
    table.receive("state", state, 0, retained=retained)
    assert shown(table, 0) == ("unheard", 9)
    table.receive("state", BEAT, 1)
    assert shown(table, 1 + TIMEOUT_S) == ("live", 9)
    assert shown(table, 2 + TIMEOUT_S) == ("silent", 9)


def test_a_state_with_no_run_id_is_not_live():
    table, state = RemoteTable("main"), json.loads(MID_DEAL)
    del state["run_id"]
    table.receive("status", b"online", 0)
    table.receive("state", json.dumps(state).encode(), 0)
    assert shown(table, 0) == ("garbled", None)


@pytest.mark.parametrize(("run_id", "link"), [(None, "clash"), (RUN_ID, "live")])
def test_the_cards_of_a_second_table_of_the_same_name_are_never_shown(run_id, link):
    table = live_table(run_id=run_id)
    table.receive("state", OTHER, 1)
    assert shown(table, 1) == ("live", 9)
    table.receive("state", OTHERS_BEAT, 1)
    table.receive("state", BEAT, TIMEOUT_S)
    assert shown(table, TIMEOUT_S) == (link, 9)
    assert shown(table, TIMEOUT_S + 2) == ("live", 9)


def test_a_tables_own_display_never_takes_up_another_run():
    table = live_table(run_id=RUN_ID)
    table.receive("state", OTHERS_BEAT, 100)
    assert shown(table, 100) == ("clash", 9)


def test_a_display_that_has_heard_only_one_of_two_tables_goes_by_its_alert():
    alert = {"seq": 9, "code": "name_clash", "message": "", "holds": False}
    assert shown(live_table(mid_deal(alerts=[alert])), 0) == ("clash", 9)


@pytest.mark.parametrize(("statuses", "at_s"), [([b"offline"], 1), ([], TIMEOUT_S + 1)])
def test_a_tables_next_run_is_no_clash(statuses, at_s):
    table = live_table()
    for status in [*statuses, b"online"]:
        table.receive("status", status, at_s)
    table.receive("state", OTHERS_BEAT, at_s)
    assert shown(table, at_s) == ("live", 3)


@pytest.mark.parametrize(
    ("cards", "checkpoint", "is_shown"),
    [
        (52, checkpoint_at(52), True),
        (52, checkpoint_at(53), False),
        (52, checkpoint_at(52, deal=11), False),
        (52, checkpoint_at(52, run_id="second run"), False),
        (52, '{"fingerprint": 1}', False),
        (51, checkpoint_at(51), False),
    ],
)
def test_a_fingerprint_is_shown_only_if_it_covers_the_ended_deal(cards, checkpoint, is_shown):
    table = live_table(state_after(DEAL[:cards]))
    table.receive("checkpoint", checkpoint.encode(), 0)
    assert (FINGERPRINT in json.dumps(view(table))) == is_shown


def test_the_fingerprint_stays_through_notices_and_restarts_and_follows_a_correction(tmp_path):
    def state():
        return changed(bench.public.model_dump_json(), run_id=RUN_ID)

    def shown(checkpoint=None):
        table = live_table(state())
        payload = json.dumps((checkpoint or reader.checkpoint()) | {"run_id": RUN_ID})
        table.receive("checkpoint", payload.encode(), 0)
        return (view(table)["checkpoint"] or {}).get("fingerprint")

    with TableHarness(tmp_path) as bench, closing(LogReader(tmp_path)) as reader:
        bench.deal([*DEAL[:5], EMPTY])
        ended = reader.checkpoint()
        assert shown() == ended["fingerprint"]
        bench.presence("broker", False)
        bench.presence("camera", False)
        bench.restart()
        assert shown() == ended["fingerprint"] != reader.checkpoint()["fingerprint"]

        bench.do(Correct(change="replace", position=2, card=DEAL[9], reason="misread"), SUPERVISOR)
        assert shown(ended) is None
        assert shown() == reader.checkpoint()["fingerprint"]
        assert verify_path(tmp_path, fingerprints=[ended["fingerprint"], shown()]).fault is None
        bench.load(DEAL[20])
        assert shown() is None


def test_tables_past_the_limit_are_left_out_until_a_cleared_one_makes_room(broker, caplog):
    with (
        Tables(broker.url) as client,
        following(broker.url) as display,
        serving(display.routes) as server,
        messages(server.url + "/stream") as received,
    ):
        for number in range(MAX_TABLES):
            client.publish(f"faro/v1/t{number}/status", "offline", retain=True)
        tables_once(received, lambda tables: len(tables) == MAX_TABLES)
        client.publish("faro/v1/surplus/status", "online")
        client.publish("faro/v1/t0/status", "", retain=True)
        client.publish("faro/v1/late/status", "online")
        with messages(server.url + "/stream") as afresh:
            tables = tables_once(afresh, lambda tables: "late" in tables)
    assert len(tables) == MAX_TABLES
    assert not {"t0", "surplus"} & tables.keys()
    assert "Table surplus is not shown" in caplog.text


def test_streams_end_with_the_subscriber_and_work_again_once_it_is_restarted(broker, monkeypatch):
    monkeypatch.setattr("faro_hw.web.streams.HEARTBEAT_S", 0.5)
    with following(broker.url, "main") as display, serving(display.routes) as server:
        with messages(server.url + "/stream") as received:
            next(received)
            display.stop()
            assert len(list(islice(received, 10))) < 10
        display.start()
        with Tables(broker.url) as client, messages(server.url + "/stream") as received:
            client.announce(MID_DEAL)
            assert tables_once(received, lambda tables: tables["main"]["link"] == "live")


def test_the_service_restarts_a_display_whose_subscriber_has_died(tmp_path):
    with running(tmp_path) as service:
        display = next(one.part for one in service._supervised if isinstance(one.part, Display))
        display.stop()
        service.supervise()
        with messages(service.web_url + "/stream") as received:
            assert tables_once(received, lambda tables: tables["main"]["link"] == "live")


def test_the_command_serves_one_table_until_it_is_told_to_stop(broker):
    with (
        Tables(broker.url) as client,
        display_command("--broker", broker.url, "--table", "north") as (_, url),
        messages(url + "/stream") as received,
    ):
        client.announce(state_after(DEAL[:3]), "south")
        client.announce(MID_DEAL, "north")
        tables = tables_once(received, lambda tables: tables["north"]["link"] == "live")
        elsewhere = httpx.get(url + "/table/south")
    assert list(tables) == ["north"]
    assert tables["north"]["state"]["cards"] == DEAL[:9]
    assert (elsewhere.status_code, "only the table north" in elsewhere.text) == (404, True)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--broker", "mqtt://ada:sesame@127.0.0.1"], "--broker: The broker's URL has a user"),
        (["--http", "8080"], "--http: '8080' is not an address"),
        (["--table", "a/#"], "cannot name a table"),
    ],
)
def test_the_command_names_the_flag_that_is_wrong(broker, flags, words):
    done = faro_hw("display", "--broker", broker.url, *flags)
    assert done.returncode == 2
    assert words in done.stderr
    assert "Traceback" not in done.stderr
    assert "sesame" not in done.stderr
