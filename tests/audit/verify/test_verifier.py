"""Whatever is done to one record, head or picture of a database, both verifiers notice."""

import shutil

import pytest
from cryptography.exceptions import InvalidSignature

from faro_hw.audit.log.chain import BEFORE_FIRST, fingerprint, link
from faro_hw.audit.verify.verifier import verify
from tests.audit import second_verifier
from tests.audit.tampering import export, segment_of, sql, verify_path
from tests.table.bench import TableHarness, shuffled

COPY_OF = "INSERT INTO records SELECT ?, deal, seq, type, hash, body FROM records WHERE n = ?"


def fault_in(path):
    with pytest.raises((AssertionError, InvalidSignature, LookupError, ValueError)):
        verify_independently(path)
    fault = verify_path(path).fault
    assert fault is not None
    return fault


def verify_independently(path):
    if path.is_dir():
        return second_verifier.verify_database(path / "log.sqlite3")
    return second_verifier.verify_bundle(path)


@pytest.fixture
def fresh(small_log, tmp_path):
    def copy():
        shutil.rmtree(tmp_path / "copy", ignore_errors=True)
        return shutil.copytree(small_log, tmp_path / "copy")

    return copy


@pytest.mark.parametrize("deals", [None, (1, 1), (2, 2), (3, 3), (2, 3), (0, 1)])
def test_both_verifiers_pass_any_export_and_agree_on_its_end(evening, tmp_path, deals):
    bundle = export(evening, tmp_path / "bundle.zip", deals)
    verdict = verify_path(bundle)
    assert verdict.fault is None
    assert (verdict.first_deal, verdict.last_deal) == (deals or (0, 3))
    assert verdict.left_open == (verdict.last_deal == 3)
    assert verify_independently(bundle) == fingerprint(verdict.end.hash)


def test_both_verifiers_pass_the_database(evening):
    verdict = verify_path(evening)
    assert verdict.fault is None
    assert verdict.records == sql(evening, "SELECT count(*) FROM records")[0][0]
    assert verify_independently(evening) == fingerprint(verdict.end.hash)


def test_verifying_reads_a_snapshot_while_the_table_deals(tmp_path):
    cards = iter(shuffled())
    with TableHarness(tmp_path) as bench:
        bench.deal([next(cards) for _ in range(3)])
        logged = bench.entries[-1].n
        with segment_of(tmp_path) as segment:
            verdict = verify(segment, progress=lambda *_: bench.pull(next(cards)))
    assert (verdict.fault, verdict.records) == (None, logged)
    assert verify_path(tmp_path).records > 2 * logged


def change(data, n):
    sql(data, "UPDATE records SET body = replace(body, '\"main\"', '\"mein\"') WHERE n = ?", n)


def remove(data, n):
    sql(data, "DELETE FROM records WHERE n = ?", n)


def insert_after(data, n):
    sql(data, "UPDATE records SET n = -n WHERE n > ?", n)
    sql(data, "UPDATE records SET n = 1 - n WHERE n < 0")
    sql(data, COPY_OF, n + 1, n)


def swap_with_another(data, n):
    other = n + 1 if sql(data, "SELECT 1 FROM records WHERE n > ?", n) else n - 1
    for old, new in ((n, 0), (other, n), (0, other)):
        sql(data, "UPDATE records SET n = ? WHERE n = ?", new, old)


@pytest.mark.parametrize(
    ("alter", "blamed"),
    [(change, {0}), (remove, {0}), (insert_after, {1}), (swap_with_another, {0, -1})],
)
def test_any_record_altered_in_the_database_is_named(fresh, alter, blamed):
    for (n,) in sql(fresh(), "SELECT n FROM records"):
        alter(data := fresh(), n)
        assert fault_in(data).record - n in blamed


def test_a_change_with_the_hashes_worked_out_anew_is_caught_by_a_signature(fresh):
    data, reached = fresh(), BEFORE_FIRST
    ((changed,),) = sql(data, "SELECT n FROM records WHERE type = 'pack_ready' LIMIT 1")
    change(data, changed)
    for n, body in sql(data, "SELECT n, body FROM records"):
        reached = link(reached, body.encode())
        sql(data, "UPDATE records SET hash = ? WHERE n = ?", reached, n)
    fault = fault_in(data)
    assert fault.record <= changed and "not what was signed" in str(fault)


def test_a_database_cut_back_to_any_earlier_head_fails(fresh):
    for record, mark in sql(fresh(), "SELECT record, mark FROM heads WHERE mark != 'tip'"):
        sql(data := fresh(), "DELETE FROM records WHERE n > ?", record)
        sql(data, "DELETE FROM heads WHERE record > ?", record)
        assert "cut short" in str(fault_in(data))
        sql(data, "UPDATE heads SET mark = 'tip' WHERE (record, mark) = (?, ?)", record, mark)
        assert "not good" in str(fault_in(data))


def test_any_head_removed_from_the_database_fails(fresh):
    for head in sql(fresh(), "SELECT record, mark FROM heads"):
        sql(data := fresh(), "DELETE FROM heads WHERE (record, mark) = (?, ?)", *head)
        assert fault_in(data)


@pytest.mark.parametrize("table", ["log", "records", "heads", "files"])
@pytest.mark.parametrize("value", ["'x'", "x'ff'", "987654", "CAST(x'ff' AS TEXT)"])
def test_no_column_of_any_table_goes_unchecked(fresh, table, value):
    for _, column, *_ in sql(fresh(), f"PRAGMA table_info({table})"):
        if column == "n" and value != "987654":
            continue  # SQLite keeps nothing but a number there.
        key = "record, mark" if table == "heads" else "rowid"
        row = f"({key}) = (SELECT {key} FROM {table} LIMIT 1 OFFSET {2 * (table != 'log')})"
        sql(data := fresh(), f"UPDATE {table} SET {column} = {value} WHERE {row}")
        assert verify_path(data).fault, column


def test_any_picture_or_deck_altered_in_the_database_fails(fresh):
    for (sha256,) in sql(fresh(), "SELECT sha256 FROM files"):
        sql(data := fresh(), "UPDATE files SET content = x'00' WHERE sha256 = ?", sha256)
        assert f"{sha256} has been changed" in str(fault_in(data))
        sql(data, "DELETE FROM files WHERE sha256 = ?", sha256)
        assert f"{sha256} is missing" in str(fault_in(data))
    sql(data := fresh(), "INSERT INTO files VALUES (?, x'00')", "6e340b9c" * 8)
    assert "added" in str(fault_in(data))
