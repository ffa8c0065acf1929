import asyncio

import pytest
from starlette.exceptions import HTTPException

from faro_hw.web.auth.operators import Operators
from faro_hw.web.auth.sessions import SESSION_S, SignIn

WRONG, WAIT = 403, 429


class Door:
    def __init__(self, data):
        self.now_s = 0.0
        self.operators = Operators(data)
        self.account = self.operators.add("Bea", "2468", ["dealer"])
        self.sign_in = SignIn(self.operators, lambda: self.now_s)

    async def _attempt(self, name, pin, device):
        try:
            return (await self.sign_in.check(name, pin, device)).name
        except HTTPException as refusal:
            return refusal.status_code

    def attempt(self, name, pin, device="tablet"):
        return asyncio.run(self._attempt(name, pin, device))

    def attempt_at_once(self, name, pins):
        async def together():
            return await asyncio.gather(*(self._attempt(name, pin, pin) for pin in pins))

        return asyncio.run(together())


@pytest.fixture
def door(tmp_path):
    return Door(tmp_path)


@pytest.mark.parametrize("name", ["Bea", "Nobody"])
def test_five_wrong_pins_bring_a_wait_whether_or_not_the_name_exists(door, name):
    assert door.attempt_at_once(name, [f"000{n}" for n in range(8)]) == [WRONG] * 5 + [WAIT] * 3
    assert door.attempt(name.upper(), "2468") == WAIT


def test_the_wait_doubles_and_the_right_pin_ends_it(door):
    for _ in range(5):
        door.attempt("Bea", "0000")
    door.now_s = 60
    assert door.attempt("Bea", "0000") == WRONG
    door.now_s = 179
    assert door.attempt("Bea", "2468") == WAIT
    door.now_s = 180
    assert [door.attempt("Bea", pin) for pin in ("2468", "0000", "2468")] == ["Bea", WRONG, "Bea"]


def test_a_new_pin_ends_the_wait(door):
    for _ in range(5):
        door.attempt("Bea", "0000")
    door.operators.set_pin("Bea", "1357")
    assert door.attempt("Bea", "1357") == "Bea"


def test_a_device_that_tries_many_names_waits_and_others_do_not(door):
    assert {door.attempt(f"Name {n}", "2468", "phone") for n in range(20)} == {WRONG}
    assert door.attempt("Bea", "2468", "phone") == WAIT
    assert door.attempt("Bea", "2468", "tablet") == "Bea"


@pytest.mark.parametrize(
    "ending",
    [
        lambda door, token: door.sign_in.close(token),
        lambda door, token: door.operators.remove("Bea"),
        lambda door, token: door.operators.set_pin("Bea", "2468"),
        lambda door, token: setattr(door, "now_s", SESSION_S + 1),
        lambda door, token: [door.sign_in.open(door.account) for _ in range(10)],
    ],
    ids=["signed out", "removed", "new PIN", "expired", "ten newer sessions"],
)
def test_a_session_ends(door, ending):
    token = door.sign_in.open(door.account)
    assert door.sign_in.account(token) == door.account
    ending(door, token)
    assert door.sign_in.account(token) is None
