"""The log of who came and went, who dealt, and what was changed."""

import subprocess
from pathlib import Path

import pytest

from faro_common.errors import InputError
from faro_hw.audit.wording import staff_text
from faro_hw.service.settings import load_settings
from faro_hw.service.software import code_sha256, models_sha256
from faro_hw.web.auth.operators import Operators
from tests.audit.tampering import entries_of, verify_path
from tests.cli.in_process import call_main
from tests.support import wait_for
from tests.web.console.rig import add_operators, client, command_body, running

PROJECT = Path(__file__).parents[2]


def logged(data, *types):
    records = (entry.record for entry in entries_of(data))
    return [staff_text(record) for record in records if record.type in types]


def command(service, console, **action):
    console.post("commands", json=command_body(service, **action)).raise_for_status()


def test_sign_ins_hand_overs_and_lock_outs_are_logged_and_no_pin_is(tmp_path):
    add_operators(tmp_path, "Bea", "Dan", "Sue")
    with running(tmp_path) as service, client(service, "Sue") as sue, client(service, "Dan"):
        with client(service, "Bea") as bea:
            command(service, bea, do="take_over")
            bea.post("sign-out", json={})
        assert sue.post("commands", json=command_body(service, do="take_over")).status_code == 403
        for name in ["Dan"] * 5 + ["246810"] * 5:
            sue.post("sign-in", json={"name": name, "pin": "55555555"})
        Operators(tmp_path).remove("Dan")
        wait_for(lambda: service.supervise() or len(logged(tmp_path, "signed_out")) == 2)
    assert logged(tmp_path, "signed_in", "signed_out", "locked_out", "dealer_changed") == [
        "Sue (badge 3) signs in from 127.0.0.1.",
        "Dan (badge 2) signs in from 127.0.0.1.",
        "Dan (badge 2) takes over as dealer.",
        "Bea (badge 1) signs in from 127.0.0.1.",
        "Bea (badge 1) takes over as dealer.",
        "Bea (badge 1) signs out.",
        "Dan (badge 2) takes over as dealer.",
        "After wrong PINs from 127.0.0.1, Dan (badge 2) must wait 60 s.",
        "Dan (badge 2) is signed out, since their account has changed.",
        "Nobody is dealing.",
    ]
    everything = "".join(entry.record.model_dump_json() for entry in entries_of(tmp_path))
    assert not any(secret in everything for secret in ('"246810"', "55555555", "argon2"))
    assert service.events == [] and verify_path(tmp_path).fault is None


def test_each_change_to_staff_and_rules_is_logged_once_running_or_stopped(tmp_path):
    add_operators(tmp_path, "Bea")
    with running(tmp_path) as service:
        add_operators(tmp_path, "Dan")
        with client(service, "Dan"):
            Operators(tmp_path).set_pin("Dan", "8642")
    at_first = len(logged(tmp_path, "settings_changed"))
    Operators(tmp_path).remove("Bea")
    for _ in range(2):
        with running(tmp_path, **{"rules.hock": "bank"}):
            pass
    *_, added, new_pin, removed, rules = changes = logged(tmp_path, "settings_changed")
    assert len(changes) == at_first + 2
    assert added.startswith("Staff: badge 2 is Dan, dealer, PIN tag")
    assert new_pin.startswith("Staff: badge 2 was Dan, dealer, PIN tag")
    assert removed.startswith("Staff: badge 1 is removed, and was Bea, dealer and supervisor")
    assert (
        rules
        == "Rules: name was standard, and is standard, amended; hock was returned, and is bank."
    )


def test_a_deal_names_its_software_and_its_time_zone(tmp_path):
    add_operators(tmp_path, "Dan")
    with running(tmp_path, time_zone="asia/tokyo") as service, client(service, "Dan") as dan:
        command(service, dan, do="key", card="A")
    shown = call_main("audit", "show", "--data", tmp_path, "--deal", 1).stdout
    assert all(words in shown for words in ("Asia/Tokyo", " JST", "Dan (badge 1) signs in"))
    installed = call_main("audit", "software").stdout.split()[2::3]
    assert installed == [code_sha256(), models_sha256()] and all(h in shown for h in installed)
    with pytest.raises(InputError, match="time_zone: 'Mars' is not a time zone"):
        load_settings(None, {"time_zone": "Mars"})


def test_the_hash_of_the_models_is_the_one_that_the_manual_says_how_to_make():
    script = "find vision -name '*.onnx' | LC_ALL=C sort | xargs sha256sum | sha256sum"
    printed = subprocess.check_output(script, shell=True, cwd=PROJECT, text=True)
    assert printed.split()[0] == models_sha256() != code_sha256()
