"""What the display server makes of a broker's messages, and the command that runs it alone."""

import json
from itertools import islice

import httpx
import pytest

from faro_hw.web.display.relay import MAX_TABLES, Display
from faro_hw.web.display.tables import RemoteTable
from tests.brokers import Listener, Mosquitto
from tests.support import faro_hw
from tests.web.console.rig import running
from tests.web.display.rig import (
    DEAL,
    FINGERPRINT,
    announce,
    checkpoint_at,
    display_command,
    following,
    messages,
    serving,
    state_after,
)

MID_DEAL = state_after(DEAL[:9])


def changed(**fields):
    return json.dumps(json.loads(MID_DEAL) | fields).encode()


def live_table(state=MID_DEAL):
    table = RemoteTable("main")
    table.receive("state", state.encode())
    table.receive("status", b"online")
    return table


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
        changed(deal="twelve"),
        changed(cards=["<b>", *DEAL[1:9]]),
        changed(cards=DEAL * 2),
        changed(last_turn=None),
        changed(beads={"A": []}),
    ],
    ids=lambda payload: str(len(payload)),
)
def test_a_malformed_state_is_not_live_and_is_reported_once(payload, caplog):
    table = live_table()
    table.receive("state", payload)
    table.receive("state", payload)
    assert table.view()["link"] == "garbled"
    assert table.view()["state"] == json.loads(MID_DEAL)
    assert caplog.text.count("The state of table main cannot be shown") == 1
    table.receive("state", MID_DEAL.encode())
    assert table.view()["link"] == "live"


def test_a_newer_tables_extra_fields_are_dropped():
    assert live_table(changed(novelty=1).decode()).view() == live_table().view()


def test_a_number_that_json_lacks_never_reaches_a_browser():
    table = live_table(changed(call={"odds": float("nan")}).decode())
    assert "NaN" not in json.dumps(table.view())


@pytest.mark.parametrize("status", [b"offline", b"ONLINE?", b""])
def test_only_online_is_live(status):
    table = live_table()
    table.receive("status", status)
    assert table.view()["link"] != "live"


@pytest.mark.parametrize("first", ["state", "status"])
def test_after_a_lost_broker_both_state_and_status_must_be_received_again(first):
    payloads = {"state": MID_DEAL.encode(), "status": b"online"}
    table = live_table()
    table.invalidate()
    table.receive(first, payloads.pop(first))
    assert table.view()["link"] == "unheard"
    table.receive(*payloads.popitem())
    assert table.view()["link"] == "live"


@pytest.mark.parametrize(
    ("cards", "checkpoint", "shown"),
    [
        (52, checkpoint_at(52), True),
        (52, checkpoint_at(51), False),
        (52, checkpoint_at(52, deal=11), False),
        (52, '{"fingerprint": 1}', False),
        (51, checkpoint_at(51), False),
    ],
)
def test_a_fingerprint_is_shown_only_if_it_covers_the_ended_deal(cards, checkpoint, shown):
    table = live_table(state_after(DEAL[:cards]))
    table.receive("checkpoint", checkpoint.encode())
    assert (FINGERPRINT in json.dumps(table.view())) == shown


def test_tables_past_the_limit_are_left_out_until_a_cleared_one_makes_room(broker, caplog):
    with (
        Listener(broker.url, None) as client,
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
        with Listener(broker.url, None) as client:
            announce(client, MID_DEAL)
        display.start()
        with messages(server.url + "/stream") as received:
            assert tables_once(received, lambda tables: tables["main"]["link"] == "live")


def test_the_service_restarts_a_display_whose_subscriber_has_died(tmp_path):
    with running(tmp_path) as service:
        display = next(one.part for one in service._supervised if isinstance(one.part, Display))
        display.stop()
        service.supervise()
        with messages(service.web_url + "/stream") as received:
            assert tables_once(received, lambda tables: tables["main"]["link"] == "live")


def test_the_command_serves_one_table_until_it_is_told_to_stop(broker):
    with Listener(broker.url, None) as client:
        announce(client, state_after(DEAL[:3]), "south")
        announce(client, MID_DEAL, "north")
    with (
        display_command("--broker", broker.url, "--table", "north") as (_, url),
        messages(url + "/stream") as received,
    ):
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
