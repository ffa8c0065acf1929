"""Who may see and do what, tried over HTTP against the running service."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.routing import Mount

from faro_hw.web.auth.operators import Operators
from faro_hw.web.console.routes import Console
from tests.web.console.rig import STAFF, add_operators, client, command_body, do, key_in, running

OPEN_TO_ALL = {"/console", "/session", "/sign-in", "/sign-out"}


@pytest.fixture(scope="module")
def shared_service(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    add_operators(data, *STAFF)
    with running(data) as service:
        yield service


@pytest.fixture
def service(shared_service):
    """One turn into a fresh deal."""
    do(shared_service, do="new_deal")
    key_in(shared_service, "QTJ")
    yield shared_service
    if shared_service.table.state.deal.is_open:
        do(shared_service, do="void", reason="other")


def approval(name, pin=None):
    return {"approval": {"name": name, "pin": pin or STAFF[name][0]}}


def endpoints(routes):
    for route in routes:
        yield from endpoints(route.routes) if isinstance(route, Mount) else [route]


def test_without_signing_in_nothing_is_shown_or_changed(service):
    console = Console(service.table, *[None] * 7)
    console.stop()
    private = [route for route in endpoints(console.routes) if route.path not in OPEN_TO_ALL]
    assert {"/stream", "/commands", "/setup/picture"} <= {route.path for route in private}
    with client(service) as stranger:
        for route in private:
            path = re.sub(r"{\w+}", "1", route.path)
            method = "GET" if "GET" in route.methods else "POST"
            answer = stranger.request(method, path, json=command_body(service, do="key", card="7"))
            assert (path, answer.status_code) == (path, 401)
            assert answer.json() == {"error": "Sign in first."}
            assert answer.headers["cache-control"] == "no-store"
        assert stranger.get("session").json() == {"table": "main", "has_operators": True}
    assert service.table.state.deal.cards == tuple("QTJ")


def test_the_cookie_is_kept_from_scripts_and_other_sites_and_dies_at_sign_out(service):
    with client(service) as dan:
        cookie = dan.post("sign-in", json=approval("Dan")["approval"]).headers["set-cookie"]
        assert {"HttpOnly", "SameSite=strict", "Path=/console"} <= set(cookie.split("; "))
        assert dan.get("deals").headers["cache-control"] == "no-store"
        dan.post("sign-out", json={})
        assert dan.get("deals", headers={"cookie": cookie.split(";")[0]}).status_code == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"origin": "http://elsewhere.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "same-site"}, 403),
        ({"content-type": "text/plain"}, 415),
    ],
)
def test_what_another_sites_page_could_send_is_refused(service, headers, status):
    with client(service, "Bea") as bea:
        command = command_body(service, do="key", card="7")
        assert bea.post("commands", json=command, headers=headers).status_code == status
        assert bea.post("sign-out", json={}, headers=headers).status_code == status
        assert service.table.state.deal.cards == tuple("QTJ")
        assert bea.post("commands", json=command, headers={"origin": service.web_url}).is_success


def test_bad_requests_get_a_reason_that_never_quotes_a_pin(service, caplog):
    with client(service, "Bea") as bea:
        assert bea.post("sign-in", json={"name": "x" * 70_000, "pin": "1"}).status_code == 413
        numeric = bea.post("sign-in", json={"name": "Bea", "pin": 246810})
        assert numeric.json() == {"error": "pin: Input should be a valid string."}
        approved = command_body(service, do="undo") | {"approval": {"pin": "246810"}}
        assert bea.post("commands", json=approved).json() == {
            "error": "approval.name: Field required."
        }
        assert bea.post("sign-in", json={"name": "246810", "pin": "Bea"}).status_code == 403
        no_card = bea.post("commands", json=command_body(service, do="key", card="Z"))
        assert "'Z' is not a card" in no_card.json()["error"]
        unfounded = command_body(service, do="key", card="7") | {"based_on": None}
        assert bea.post("commands", json=unfounded).status_code == 400
        as_another = command_body(service, do="undo") | {"operator": {"name": "Sue", "badge": 3}}
        assert bea.post("commands", json=as_another).status_code == 400
        assert bea.get("deals/" + "9" * 5000).status_code == 400
        assert bea.get("deals/99999").status_code == 422
        assert bea.get(f"deals/{service.table.state.deal.number}/turns/2").status_code == 422
        assert bea.get("pictures/0000").status_code == 404
    assert "246810" not in caplog.text


def test_a_command_sent_again_counts_once(service):
    with client(service, "Dan") as dan:
        command = command_body(service, do="key", card="7")
        assert [dan.post("commands", json=command).status_code for _ in range(2)] == [200, 200]
    assert service.table.state.deal.cards == tuple("QTJ7")
    assert service.table.state.operator.name == "Dan"


def test_an_id_that_the_log_could_not_look_up_is_refused(service):
    with client(service, "Dan") as dan:
        command = command_body(service, do="key", card="7") | {"id": "a\0b"}
        assert dan.post("commands", json=command).status_code == 400
    assert service.table.state.deal.cards == tuple("QTJ")


def test_of_consoles_that_key_the_same_card_at_once_only_one_counts(service):
    commands = [command_body(service, do="key", card="7") for _ in range(4)]
    with client(service, "Dan") as dan, ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda command: dan.post("commands", json=command), commands)
        assert sorted(answer.status_code for answer in answers) == [200, 409, 409, 409]
    assert service.table.state.deal.cards == tuple("QTJ7")


def test_a_dealer_voids_only_with_a_supervisors_pin_and_stays_a_dealer(service):
    void = command_body(service, do="void", reason="misdeal")
    with client(service, "Dan") as dan:
        refusals = [void, void | approval("Dan"), void | approval("Sue", "0000")]
        assert [dan.post("commands", json=one).json()["error"] for one in refusals] == [
            "It takes a supervisor to void a deal.",
            "Dan is not a supervisor.",
            "That name and PIN do not match.",
        ]
        assert dan.post("commands", json=void | approval("Sue")).is_success
        assert dan.get("session").json()["operator"]["roles"] == ["dealer"]
    assert (service.table.state.deal.outcome, service.table.state.operator.name) == ("void", "Sue")


def test_someone_who_is_only_a_supervisor_does_not_deal(service):
    with client(service, "Sue") as sue:
        assert (
            sue.post("commands", json=command_body(service, do="key", card="7")).status_code == 403
        )
    assert service.table.state.deal.cards == tuple("QTJ")


def test_removing_an_operator_ends_their_stream_on_the_running_table(service):
    operators = Operators(service.settings.data)
    operators.add("Temp", "1111", ["dealer"])
    with client(service) as temp:
        temp.post("sign-in", json={"name": "Temp", "pin": "1111"}).raise_for_status()
        with temp.stream("GET", "stream") as stream:
            lines = stream.iter_lines()
            assert '"cards":["Q","T","J"]' in next(lines)
            operators.remove("Temp")
            do(service, do="book", request={"kind": "join", "player": "Newcomer"})
            assert "Newcomer" not in "".join(lines)
        assert temp.get("deals").status_code == 401
