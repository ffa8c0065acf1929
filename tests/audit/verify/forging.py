"""Bundles with records withheld, or rewritten by someone who holds the table's key."""

import json
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from faro_hw.audit.backup.exporting import export_bundle
from faro_hw.audit.log import keys
from faro_hw.audit.log.chain import BEFORE_FIRST, Head, digest_of, link
from faro_hw.audit.redaction import redacted
from tests.audit.tampering import export, members_of, segment_of

_HASH = slice(len('{"hash":"'), len('{"hash":"') + 64)
_BODY = slice(len('{"hash":"","entry":') + 64, -len("}\n"))


def export_redacted(data, out, player=None, deals=None):
    with segment_of(data, deals) as segment:
        export_bundle(redacted(segment, player), out)
    return out


def key_of(data):
    return keys.load_key(data).public_key()


def lines_of(members, name="records.jsonl"):
    return members[name].splitlines(keepends=True)


def hash_of(line):
    return line[_HASH].decode()


def body_of(line):
    return line[_BODY]


def withheld(line):
    record_hash, digest = hash_of(line), digest_of(body_of(line))
    return f'{{"hash":"{record_hash}","digest":"{digest}"}}\n'.encode()


def with_manifest(members, **fields):
    return members | {"manifest.json": json.dumps(json.loads(members["manifest.json"]) | fields)}


@cache
def honest_members(data, deals=None):
    """The members of a log that no test changes, without the page, which is slow to copy."""
    with TemporaryDirectory() as folder:
        members = members_of(export(data, Path(folder) / "honest.zip", deals))
    del members["verify.html"]
    return members


def chained_anew(data, bodies):
    """The whole log with these bodies by record number, and every hash made to fit."""
    members, lines, reached = honest_members(data), [], BEFORE_FIRST
    for n, line in enumerate(lines_of(members), start=1):
        body = bodies.get(n, body_of(line))
        reached = link(reached, body)
        lines.append(b'{"hash":"%b","entry":%b}\n' % (reached.encode(), body))
    return members | {"records.jsonl": b"".join(lines)}


def signed_anew(data, bodies):
    """The same, with every head signed again."""
    members = chained_anew(data, bodies)
    hashes = [hash_of(line) for line in lines_of(members)]
    return with_heads(data, members, lambda head: replace(head, hash=hashes[head.record - 1]))


def with_heads(data, members, altered):
    key, heads = keys.load_key(data), map(json.loads, lines_of(members, "heads.jsonl"))
    signed = [asdict(altered(Head(**head)).signed(key)) for head in heads]
    lines = "".join(json.dumps(head) + "\n" for head in signed)
    return with_manifest(members, tip=signed[-1]) | {"heads.jsonl": lines}
