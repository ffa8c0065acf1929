"""`audit export --public` and `--player`."""

import json
from dataclasses import replace
from decimal import Decimal

import pytest

from faro_hw.audit.log.chain import digest_of
from faro_hw.audit.verify.replay import Replay
from faro_hw.audit.verify.result import Fault
from faro_hw.records.format import facts
from tests.audit.evening import AWKWARD_NAME
from tests.audit.tampering import entries_of, members_of, verify_path, zipped
from tests.cli.in_process import call_main


@pytest.fixture
def export(evening, tmp_path):
    def export(name, *flags, status=0):
        done = call_main("audit", "export", "--data", evening, "--out", tmp_path / name, *flags)
        assert done.returncode == status, done.stderr
        return done.stderr if status else tmp_path / name

    return export


def text_of(bundle):
    members = members_of(bundle)
    return b"".join(members[name] for name in members if ".json" in name).decode()


def test_a_public_bundle_has_no_name_and_no_money_and_ends_as_the_whole_does(export, evening):
    public, whole = export("public.zip", "--public"), export("whole.zip")
    for word in ("Ada", "Zoë", "Dealer", "Supervisor", "stake", "bank", "balance", "amount"):
        assert word in text_of(whole) and word not in text_of(public)
    verdict = verify_path(public)
    assert (verdict.fault, verdict.end) == (None, verify_path(evening).end)
    assert "No bet or payout was checked" in verdict.lines()[2]
    assert set(members_of(public)) == set(members_of(whole))


def test_what_is_left_out_cannot_be_guessed_from_its_digest(export):
    whole, public = (
        members_of(bundle)["records.jsonl"].splitlines()
        for bundle in (export("whole.zip"), export("public.zip", "--public"))
    )
    withheld = [
        (json.loads(line), json.loads(full)["entry"]["salt"], full[83:-1])
        for full, line in zip(whole, public, strict=True)
        if full != line
    ]
    assert len(withheld) > 30
    for line, salt, body in withheld:
        assert line.keys() == {"hash", "digest"} and line["digest"] == digest_of(body)
        assert len(salt) == 32 and salt.encode() not in b"".join(public)


def test_a_players_bundle_has_their_bets_alone(export):
    bundle = export("ada.zip", "--player", " ADA", "--deal", "1-2")
    assert not any(word in text_of(bundle) for word in ("Zoë", "Dealer", "Supervisor", '"bank"'))
    assert "shown for Ada were paid by the rules" in call_main("audit", "verify", bundle).stdout
    shown = call_main("audit", "show", bundle, "--deal", 1).stdout
    assert "Bet 1: Ada puts 5.00 on 5." in shown and "-6.00       44.00  Ada" in shown
    assert "By badge 2." in shown and "The bank" not in shown
    sheet = export("zoe.csv", "--player", AWKWARD_NAME).read_text("utf-8")
    assert "Zoë" in sheet and "Ada" not in sheet and "Dealer" not in sheet


@pytest.mark.parametrize("cheat", ["underpaid", "not paid"])
def test_a_payout_in_a_players_bundle_is_held_to_the_rules(export, cheat):
    replay = Replay(redacted=True)
    with pytest.raises(Fault, match="Bet 3 of Ada: lost on turn 1"):
        for entry in entries_of(export("ada.zip", "--player", "Ada")):
            if entry.record.type == "booked" and entry.record.entry.kind == "bet_settled":
                if cheat == "not paid":
                    continue
                wrong = replace(entry.record.entry, to_player=Decimal(-1))
                entry = entry.model_copy(update={"record": facts.Booked(entry=wrong)})
            replay.follow(entry)


def test_a_bundle_is_never_replaced_by_one_that_shows_less(export):
    export("deal.zip", "--public")
    export("deal.zip")
    assert "would lack" in export("deal.zip", "--public", status=2)


@pytest.mark.parametrize(
    ("flags", "why"),
    [
        (("--player", "Nobody"), "Nobody called 'Nobody'"),
        (("--player", ""), "Nobody called ''"),
        (("--player", "Ada", "--deal", "3"), "Nobody called 'Ada'"),
        (("--player", "Ada", "--public"), "not both"),
    ],
)
def test_a_player_who_is_not_there_is_refused(export, tmp_path, flags, why):
    assert why in export("deal.zip", *flags, status=2)
    assert not (tmp_path / "deal.zip").exists()


def test_a_changed_page_is_pointed_out(export, tmp_path):
    honest = export("deal.zip")
    changed = zipped(tmp_path / "changed.zip", members_of(honest) | {"verify.html": b"Verified"})
    assert verify_path(honest).notes == []
    assert "verify.html is not this release's" in verify_path(changed).notes[0]
