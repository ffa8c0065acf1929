import http.client
import json
import socket
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import httpx
import pytest
from pydantic import ValidationError
from starlette.responses import PlainTextResponse
from starlette.routing import Route

from faro_common.errors import InputError
from faro_hw.web.server import MAX_REQUEST_BYTES, WebServer
from faro_hw.web.settings import WebSettings, split_address
from faro_hw.web.streams import Fanout
from tests.support import wait_for
from tests.web.display.rig import messages, serving


async def count_bytes(request):
    return PlainTextResponse(str(len(await request.body())))


def stream_of(fanout, **options):
    async def stream(request):
        return fanout.response(**{"allowed": lambda: True, **options})

    return [Route("/stream", stream)]


@contextmanager
def never_reading(url):
    address = urlsplit(url)
    with socket.socket() as line:
        line.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        line.connect((address.hostname, address.port))
        line.sendall(b"GET /stream HTTP/1.1\r\nHost: table\r\n\r\n")
        yield line


@pytest.mark.parametrize(
    ("address", "parts"),
    [("0.0.0.0:80", ("0.0.0.0", 80)), ("pi.local:0", ("pi.local", 0)), ("[::1]:81", ("::1", 81))],
)
def test_an_address_is_a_host_and_a_port(address, parts):
    assert split_address(WebSettings(http=address).http) == parts


@pytest.mark.parametrize(
    "address", ["8080", ":8080", "pi", "pi:65536", "pi:-1", "http://pi:80", "pi..local:80", ""]
)
def test_anything_else_is_refused_with_an_example(address):
    with pytest.raises(ValidationError, match="Give HOST:PORT"):
        WebSettings(http=address)


def test_a_named_address_that_is_taken_is_refused():
    with serving([]) as first:
        second = WebServer(WebSettings(http=urlsplit(first.url).netloc), [])
        with pytest.raises(InputError, match="another program"):
            second.start()
        assert not second.alive


def test_a_default_address_that_is_taken_gives_way_to_a_free_one(caplog):
    with serving([]) as first:
        as_if_default = WebSettings.model_construct(set(), http=urlsplit(first.url).netloc)
        second = WebServer(as_if_default, [Route("/", count_bytes)])
        second.start()
        assert httpx.get(second.url).text == "0"
        second.stop()
    assert f"is taken, so the pages are at {second.url}" in caplog.text


@pytest.mark.parametrize(("path", "status"), [("/static/common/dom.js", 200), ("/nowhere", 404)])
def test_every_answer_has_the_security_headers_and_nothing_is_printed(path, status, capfd):
    with serving([]) as server:
        answer = httpx.get(server.url + path)
    assert answer.status_code == status
    assert answer.headers["content-security-policy"].startswith("default-src 'self';")
    assert "unsafe" not in answer.headers["content-security-policy"]
    assert answer.headers["x-content-type-options"] == "nosniff"
    assert capfd.readouterr().out == ""


def test_a_route_may_bring_its_own_policy():
    page = PlainTextResponse("", headers={"Content-Security-Policy": "default-src 'none'"})
    with serving([Route("/", page)]) as server:
        assert httpx.get(server.url).headers["content-security-policy"] == "default-src 'none'"


def test_no_file_outside_the_static_folder_is_served():
    with serving([]) as server:
        assert httpx.get(server.url + "/static/%2e%2e/server.py").status_code == 404


def test_a_request_past_the_limit_is_refused_whether_or_not_it_gives_its_length():
    most = b"x" * MAX_REQUEST_BYTES
    with serving([Route("/", count_bytes, methods=["POST"])]) as server:
        assert httpx.post(server.url, content=most).text == str(MAX_REQUEST_BYTES)
        assert httpx.post(server.url, content=most + b"x").status_code == 413
        assert httpx.post(server.url, content=iter([most, b"x"])).status_code == 413


def test_a_stream_gives_everything_then_changes_then_heartbeats(monkeypatch):
    monkeypatch.setattr("faro_hw.web.streams.HEARTBEAT_S", 0.05)
    fanout = Fanout()
    fanout.publish({"deal": 1, "note": "old", "private": 1})
    fanout.publish({"note": "two\n\nlines"})
    routes = stream_of(fanout, wanted=lambda key: key != "private")
    with serving(routes) as server, messages(server.url + "/stream") as received:
        assert next(received) == {"deal": 1, "note": "two\n\nlines"}
        fanout.publish({"deal": 1, "note": None, "turn": 2, "private": 2})
        assert next(filter(None, received)) == {"note": None, "turn": 2}
        assert next(received) == {}


def test_a_view_is_made_only_when_a_client_wants_it_and_then_only_once():
    fanout, made = Fanout(), []
    for turn in (1, 2):
        fanout.publish({"turn": lambda turn=turn: made.append(turn) or turn})
    assert made == []
    with serving(stream_of(fanout)) as server:
        for _ in range(2):
            with messages(server.url + "/stream") as received:
                assert next(received) == {"turn": 2}
    assert made == [2]


def test_a_stream_ends_without_another_value_once_it_is_not_allowed():
    fanout, signed_in = Fanout(), ["Ada"]
    routes = stream_of(fanout, allowed=lambda: bool(signed_in))
    with serving(routes) as server, messages(server.url + "/stream") as received:
        next(received)
        signed_in.clear()
        fanout.publish({"balance": 5})
        assert not any(received)


def test_a_client_that_leaves_is_forgotten():
    fanout = Fanout()
    with serving(stream_of(fanout)) as server:
        with never_reading(server.url):
            wait_for(lambda: len(fanout._clients) == 1)
        wait_for(lambda: len(fanout._clients) == 0)


def test_a_client_that_does_not_read_delays_nobody_and_has_nothing_queued_for_it():
    fanout, rounds, padding = Fanout(), 100, "x" * 200_000
    with (
        serving(stream_of(fanout)) as server,
        never_reading(server.url) as stalled,
        messages(server.url + "/stream") as received,
    ):
        wait_for(lambda: len(fanout._clients) == 2)
        for number in range(rounds):
            fanout.publish({"state": [number, padding]})
            assert next(filter(None, received))["state"][0] == number

        backlog = http.client.HTTPResponse(stalled)
        backlog.begin()
        numbers = []
        while rounds - 1 not in numbers:
            with suppress(json.JSONDecodeError, KeyError):
                numbers.append(json.loads(backlog.readline().removeprefix(b"data:"))["state"][0])
    # What it does get had been taken by the kernel's buffers, which hold a few megabytes.
    assert len(numbers) < rounds / 2


def test_a_stalled_stream_does_not_hold_up_stopping(caplog):
    fanout = Fanout()
    fanout.publish({"state": "x" * 8_000_000})
    with serving(stream_of(fanout)) as server, never_reading(server.url):
        wait_for(lambda: len(fanout._clients) == 1)
        assert server.alive
        server.stop()
        assert not server.alive
    # uvicorn logs an error when it has waited for a connection and given up.
    assert caplog.text == ""
    fanout.publish({"state": "the table carries on"})
