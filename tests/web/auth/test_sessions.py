import asyncio
from types import SimpleNamespace

import pytest
from starlette.exceptions import HTTPException

from faro_hw.web.auth.operators import Operators
from faro_hw.web.auth.sessions import SESSION_S, Sessions

WRONG, WAIT = 403, 429


class SignInRig:
    def __init__(self, data):
        self.now_s = 0.0
        self.operators = Operators(data)
        self.account = self.operators.add("Bea", "2468", ["dealer"])
        self.sessions = Sessions(self.operators)

    async def _attempt(self, name, pin, device):
        try:
            return (await self.sessions.check(name, pin, device)).name
        except HTTPException as refusal:
            return refusal.status_code

    def attempt(self, name, pin, device="tablet"):
        return asyncio.run(self._attempt(name, pin, device))

    def attempt_at_once(self, name, pins):
        async def together():
            return await asyncio.gather(*(self._attempt(name, pin, pin) for pin in pins))

        return asyncio.run(together())


@pytest.fixture
def rig(tmp_path, monkeypatch):
    rig = SignInRig(tmp_path)
    clock = SimpleNamespace(monotonic=lambda: rig.now_s)
    monkeypatch.setattr("faro_hw.web.auth.sessions.time", clock)
    return rig


@pytest.mark.parametrize("name", ["Bea", "Nobody"])
def test_five_wrong_pins_bring_a_wait_whether_or_not_the_name_exists(rig, name):
    assert rig.attempt_at_once(name, [f"000{n}" for n in range(8)]) == [WRONG] * 5 + [WAIT] * 3
    assert rig.attempt(name.upper(), "2468") == WAIT


def test_the_wait_doubles_and_the_right_pin_ends_it(rig):
    for _ in range(5):
        rig.attempt("Bea", "0000")
    rig.now_s = 60
    assert rig.attempt("Bea", "0000") == WRONG
    rig.now_s = 179
    assert rig.attempt("Bea", "2468") == WAIT
    rig.now_s = 180
    assert [rig.attempt("Bea", pin) for pin in ("2468", "0000", "2468")] == ["Bea", WRONG, "Bea"]


def test_a_new_pin_ends_the_wait(rig):
    for _ in range(5):
        rig.attempt("Bea", "0000")
    rig.operators.set_pin("Bea", "1357")
    assert rig.attempt("Bea", "1357") == "Bea"


def test_a_device_that_tries_many_names_waits_and_others_do_not(rig):
    assert {rig.attempt(f"Name {n}", "2468", "phone") for n in range(20)} == {WRONG}
    assert rig.attempt("Bea", "2468", "phone") == WAIT
    assert rig.attempt("Bea", "2468", "tablet") == "Bea"


@pytest.mark.parametrize(
    "ending",
    [
        lambda rig, token: rig.sessions.close(token),
        lambda rig, token: rig.operators.remove("Bea"),
        lambda rig, token: rig.operators.set_pin("Bea", "2468"),
        lambda rig, token: setattr(rig, "now_s", SESSION_S + 1),
        lambda rig, token: [rig.sessions.open(rig.account) for _ in range(10)],
    ],
    ids=["signed out", "removed", "new PIN", "expired", "ten newer sessions"],
)
def test_a_session_ends(rig, ending):
    token = rig.sessions.open(rig.account)
    assert rig.sessions.account(token) == rig.account
    ending(rig, token)
    assert rig.sessions.account(token) is None
