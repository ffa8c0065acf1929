"""A verifier written from docs/integrators/audit-format.md. It imports nothing of the product's.

It checks the chain, heads and files, and that the turns are those of the cards. It leaves out the
rest of the replay. Anything wrong raises.
"""

import base64
import hashlib
import json
import sqlite3
import zipfile
from contextlib import closing

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

SIGNED = ("log_id", "mark", "record", "hash", "deal", "seq", "since", "pruned")


def verify_database(path):
    with closing(sqlite3.connect(path)) as db:
        db.row_factory = sqlite3.Row
        assert db.execute("PRAGMA user_version").fetchone()[0] in (1, 2)
        ((log_id, key),) = db.execute("SELECT id, public_key FROM log")
        rows = db.execute("SELECT hash, CAST(body AS BLOB) FROM records ORDER BY n").fetchall()
        heads = db.execute("SELECT * FROM heads ORDER BY record, mark")
        heads = [dict(head, log_id=log_id) for head in heads]
        files = dict(db.execute("SELECT sha256, content FROM files").fetchall())
    assert heads[-1]["mark"] == "tip"
    restores = [
        {"previous_hash": rows[n - 2][0], "entry": rows[n - 1][1].decode(), "head": head}
        for head in heads
        if head["mark"] == "checkpoint"
        and b'"type":"log_restored"' in rows[(n := head["record"]) - 1][1]
    ]
    return verify(key, 1, "0" * 64, rows, heads, heads[-1], files, restores)


def verify_bundle(path):
    with zipfile.ZipFile(path) as bundle:
        files = {name: bundle.read(name) for name in bundle.namelist()}
    manifest = json.loads(files.pop("manifest.json"))
    files.pop("verify.html", None)
    rows = [(line[9:73].decode(), line[83:-1]) for line in files.pop("records.jsonl").splitlines()]
    heads = [json.loads(line) for line in files.pop("heads.jsonl").splitlines()]
    restores = [json.loads(line) for line in files.pop("restores.jsonl", b"").splitlines()]
    assert manifest["format"] in (1, 2) and manifest["last"] == manifest["first"] + len(rows) - 1
    files = {name.split("/")[1].split(".")[0]: content for name, content in files.items()}
    start = manifest["first"], manifest["previous_hash"]
    return verify(manifest["public_key"], *start, rows, heads, manifest["tip"], files, restores)


def verify(key, first, reached, rows, heads, tip, files, restores):
    """Returns the fingerprint of the last record."""
    entries, hashes = [], {}
    for n, (stored_hash, body) in enumerate(rows, start=first):
        entries.append(json.loads(body))
        hashes[n] = reached = hash_of(reached, body)
        assert (entries[-1]["n"], stored_hash) == (n, reached)
    assert entries[0]["record"]["type"] == ("log_opened" if first == 1 else "deal_started")

    check_signature(tip, key)
    unchecked, lacking = list(heads), set()
    for proof in reversed(restores):
        entry, head = json.loads(proof["entry"]), proof["head"]
        assert head["hash"] == hash_of(proof["previous_hash"], proof["entry"].encode())
        check_signature(head, key)
        while unchecked and unchecked[-1]["record"] >= entry["n"]:
            check_signature(unchecked.pop(), key)
        key = entry["record"]["previous_key"] or key
        lacking.update(deals := entry["record"]["deals_lacking_files"])
        if entry["deal"] in deals:
            lacking.add(entry["record"]["deal"] + 1)
    for head in unchecked:
        check_signature(head, key)
    since = first - 1
    for head in heads:
        assert (head["since"], head["hash"]) == (since, hashes[head["record"]])
        since = head["record"]
    assert since == entries[-1]["n"] and tip["mark"] == "tip"
    assert heads[-1] == tip or heads[-1]["mark"] == "deal"

    named = set()
    for entry in entries:
        for kind, sha256 in names_in(entry):
            named.add(sha256)
            is_pruned = kind == "picture" and max(entry["deal"], 1) <= tip["pruned"]
            assert sha256 in files or is_pruned or entry["deal"] in lacking
    for sha256, content in files.items():
        assert sha256 in named and hashlib.sha256(content).hexdigest() == sha256

    check_turns(entry["record"] for entry in entries)
    letters = base64.b32encode(bytes.fromhex(reached)[:10]).decode()
    return "-".join(letters[at : at + 4] for at in (0, 4, 8, 12))


def hash_of(before, body):
    linked = hashlib.sha256(body).hexdigest().encode() if json.loads(body).get("salt") else body
    return hashlib.sha256(before.encode() + linked).hexdigest()


def check_signature(head, key):
    message = " ".join(["faro-hw head 1", *(str(head[field]) for field in SIGNED)])
    public_key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(key))
    public_key.verify(bytes.fromhex(head["signature"]), message.encode())


def names_in(value):
    if isinstance(value, dict):
        yield from ((kind, value[kind]) for kind in ("picture", "deck") if value.get(kind))
        value = list(value.values())
    for inner in value if isinstance(value, list) else ():
        yield from names_in(inner)


def check_turns(records):
    cards = []
    for record in records:
        if record["type"] == "deal_started":
            cards = []
        elif record["type"] == "card":
            cards.append(record["card"])
            assert record["position"] == len(cards)
        elif record["type"] == "correction":
            if record["before"]:
                assert cards.pop(record["position"] - 1) == record["before"]
            if record["after"]:
                cards.insert(record["position"] - 1, record["after"])
        elif record["type"] == "turn":
            turn = record["turn"]
            assert cards[2 * turn - 1 : 2 * turn + 1] == [record["loser"], record["winner"]]
