"""`audit summary` and `audit slip`, on several tables, bundles, and logs that have been changed."""

import csv
import json
import shutil
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest

from faro_common.errors import InputError
from faro_hw.audit.backup.copying import backup
from faro_hw.audit.backup.restoring import restore
from faro_hw.records.format import facts
from faro_hw.records.format.values import Operator
from tests.audit.evenings.house import House, evenings_of
from tests.audit.tampering import append_signed, export, sql, verify_path
from tests.cli.in_process import call_main

FORMULA = Operator(name="=1+1", badge=7)


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    """North deals twice on each of three evenings. South opens once, at 01:00 UTC on the 5th."""
    room = tmp_path_factory.mktemp("room")
    with House(room / "north", "north", time_zone="Europe/Paris") as house:
        house.seat("Ada")
        for stake in (1, 2, 4):
            house.play("Ada", stake, wins=False)
            house.play("Ada", 10 * stake, wins=stake == 2)
            house.set_mode("closed")
            house.now += timedelta(days=1)
            if stake < 4:
                house.set_mode("open")
    with House(room / "south", "south", time_zone="America/Chicago", hours_later=6) as house:
        house.seat("Bo")
        house.play("Bo", 5, wins=True, operator=FORMULA)
    return room


@pytest.fixture
def audit(room, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(room, tmp_path / "room"))

    def audit(line, *more, status=0):
        done = call_main("audit", *line.split(), *more)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stderr if status else done.stdout

    return audit


def lines(printed, *names):
    return [tuple(json.loads(line)[name] for name in names) for line in printed.splitlines()]


def test_each_evening_is_a_line_dated_at_its_table(audit):
    printed = audit("summary --data north --data south --json")
    assert lines(printed, "table", "date", "opened", "closed", "deals", "bank") == [
        ("north", "2027-01-04", "2027-01-04T19:00:00.000Z", "2027-01-04T19:00:00.000Z", 2, "11.00"),
        ("south", "2027-01-04", "2027-01-05T01:00:00.000Z", None, 1, "-5.00"),
        (
            "north",
            "2027-01-05",
            "2027-01-05T19:00:00.000Z",
            "2027-01-05T19:00:00.000Z",
            2,
            "-18.00",
        ),
        ("north", "2027-01-06", "2027-01-06T19:00:00.000Z", "2027-01-06T19:00:00.000Z", 2, "44.00"),
    ]


def test_totals_are_given_as_a_table_json_and_csv(audit, tmp_path):
    both = "summary --data north --data south"
    rows = [line.split() for line in audit(both).splitlines()]
    assert ["north", "3", "6", "0", "0", "100.00", "37.00", "37.0"] in rows
    assert ["Total", "4", "7", "0", "0", "200.00", "32.00", "16.0"] in rows
    assert rows[1][1] == "20:00-20:00"
    assert lines(audit(f"{both} --by DATE --json"), "date", "bank")[0] == ("2027-01-04", "6.00")
    audit(f"{both} --by dealer --out dealers.csv")
    with (tmp_path / "room/dealers.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["dealer"], row["bank"]) for row in csv.DictReader(file)]
    assert rows == [("'=1+1", "-5.00"), ("Dealer", "37.00")]


@pytest.mark.parametrize("day", ["2027-01-05", "2027/1/5", " 5 jan 2027", "January 5, 2027"])
def test_a_date_is_taken_as_people_type_it(audit, day):
    printed = audit("summary --data north --json", "--from", day, "--to", day)
    assert lines(printed, "bank") == [("-18.00",)]


@pytest.mark.parametrize(
    ("flags", "why"),
    [
        ("--from 05/01/2027", "could be 2027-01-05 or 2027-05-01"),
        ("--to tomorrow", "is not a date"),
        ("--from 2027-02-30", "is not a date"),
        ("--from 31.1.2027 --to 2027-01-01", "is after"),
        ("--data nowhere", "no log here"),
        ("--out north/log.sqlite3", "ends in .csv"),
    ],
)
def test_bad_input_is_refused_with_its_cause(audit, flags, why):
    assert why in audit(f"summary --data north {flags}", status=2)


def test_an_evening_counts_once_however_many_sources_hold_it(audit):
    alone = audit("summary --data north --json")
    for name, deals in (("a", "1-3"), ("b", "4-6"), ("c", "2-3"), ("d", "1-1"), ("e", "4-4")):
        audit(f"export --data north --deal {deals} --out {name}.zip")
    assert audit("summary --data north --data north a.zip b.zip c.zip --json") == alone
    assert lines(audit("summary a.zip b.zip --json"), "deals", "bank", "partial") == [
        (2, "11.00", True),
        (1, "2.00", True),
        (1, "-20.00", True),
        (2, "44.00", False),
    ]
    assert "Only a part" in audit("summary e.zip")
    audit("export --data north --public --out public.zip")
    assert "no totals" in audit("summary public.zip", status=2)


def test_bundles_that_share_part_of_an_evening_are_refused(tmp_path):
    with House(tmp_path / "data") as house:
        house.seat("Ada")
        for _ in range(3):
            house.play("Ada", 1, wins=True)
    bundles = [export(house.data, tmp_path / f"{n}.zip", (n, n + 1)) for n in (1, 2)]
    done = call_main("audit", "summary", *bundles)
    assert (done.returncode, "both have deal 2" in done.stderr) == (2, True)


def test_a_restored_log_is_not_mixed_with_the_records_that_it_lost(tmp_path):
    with House(tmp_path / "data") as house:
        house.seat("Ada")
        house.play("Ada", 1, wins=True)
        backup(house.data, tmp_path / "copy")
        for _ in range(3):
            house.play("Ada", 2, wins=True)
    restore(tmp_path / "copy", tmp_path / "new")
    both = ("--data", tmp_path / "new", "--data")
    assert "was restored" in call_main("audit", "summary", *both, house.data).stderr
    printed = call_main("audit", "summary", *both, tmp_path / "copy", "--json").stdout
    assert lines(printed, "bank", "records_lost") == [("-1.00", True)]


def test_no_change_to_a_record_changes_a_figure_unnoticed(room, tmp_path):
    true, refused = evenings_of(room / "north"), 0
    for (n,) in sql(shutil.copytree(room / "north", tmp_path / "list"), "SELECT n FROM records")[
        ::2
    ]:
        data = shutil.copytree(room / "north", tmp_path / str(n))
        change = "body = replace(body, '0', '9')" if n % 4 == 1 else "type = 'evening_closed'"
        sql(data, f"UPDATE records SET {change} WHERE n = ?", n)
        try:
            assert evenings_of(data) == true
        except InputError:
            refused += 1
    assert refused > 10


def test_a_closing_that_is_hidden_from_the_index_loses_no_evening(room, tmp_path):
    data = shutil.copytree(room / "north", tmp_path / "data")
    first = "(SELECT min(n) FROM records WHERE type = 'evening_closed')"
    sql(data, f"UPDATE records SET type = 'card' WHERE n = {first}")
    assert evenings_of(data) == evenings_of(room / "north")


def test_a_changed_total_or_a_log_cut_short_fails(audit, tmp_path):
    change = 'body = replace(body, \'"book":"44.00"\', \'"book":"4.00"\')'
    sql(tmp_path / "room/north", f"UPDATE records SET {change} WHERE type = 'evening_closed'")
    assert "not as it was signed" in audit("summary --data north", status=1)
    sql(tmp_path / "room/south", "DELETE FROM records WHERE n > 8")
    assert "does not verify" in audit("slip --data south --out slip.html", status=1)


def test_signed_totals_or_counts_that_the_records_do_not_give_fail_verification(room, tmp_path):
    totals = evenings_of(room / "north")[-1].totals
    for name, record, why in [
        ("totals", facts.EveningClosed(evening=replace(totals, bought=Decimal(1))), "other totals"),
        ("fill", facts.MoneyMoved(kind="fill", amount=Decimal(5)), "no command"),
    ]:
        append_signed(data := shutil.copytree(room / "north", tmp_path / name), [record])
        assert why in str(verify_path(data).fault)


def test_the_slip_is_of_the_last_evening_to_close_or_of_a_deal(audit, tmp_path):
    slip = tmp_path / "room/slip.html"
    audit("slip --data north --out slip.html")
    assert "Table north, 2027-01-06" in slip.read_text("utf-8")
    audit("slip --data north --deal 3 --out slip.html")
    assert "2027-01-05 20:00:00 CET" in slip.read_text("utf-8")
    assert "no evening that has deal 7" in audit(
        "slip --data north --deal 7 --out slip.html", status=2
    )
