"""The command and verify.html, each as a function from a bundle to what it says of it."""

import base64
import json
from importlib.resources import files
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from faro_common.errors import InputError
from faro_hw.audit.log import keys
from faro_hw.audit.log.chain import fingerprint
from tests.audit.tampering import members_of, verify_path

PAGE_URL = Path(str(files("faro_hw.audit.log") / "verify.html")).as_uri()

# One call for each bundle, which costs a fraction of filling the fields through Playwright.
_CHECK = """([content, key, fingerprints]) => new Promise((resolve) => {
  document.getElementById("key").value = key;
  document.getElementById("fingerprints").value = fingerprints;
  const chosen = new DataTransfer(), input = document.querySelector("input[type=file]");
  const text = atob(content), bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  chosen.items.add(new File([bytes], "bundle.zip"));
  input.files = chosen.files;
  const status = document.querySelector("[role=status]");
  new MutationObserver((_, observer) => {
    if (!/^(Verified|FAILED)/.test(status.textContent)) return;
    observer.disconnect();
    resolve(status.textContent);
  }).observe(status, { childList: true });
  input.dispatchEvent(new Event("change"));
})"""


def by_command(bundle, key=None, fingerprints=()):
    try:
        return " ".join(verify_path(bundle, key=key, fingerprints=fingerprints).lines())
    except InputError as refusal:
        return f"FAILED. {refusal}"


def by_page(page, bundle, key=None, fingerprints=()):
    """`key` may also be the text to paste."""
    pasted = keys.public_pem(key) if isinstance(key, Ed25519PublicKey) else key or ""
    content = base64.b64encode(bundle.read_bytes()).decode()
    said = page.evaluate(_CHECK, [content, pasted, "\n".join(fingerprints)])
    assert "The page met an error" not in said
    return said


def assert_passes(verifier, bundle, **evidence):
    said = verifier(bundle, **evidence)
    assert said.startswith("Verified"), said
    end = json.loads(members_of(bundle)["heads.jsonl"].splitlines()[-1])
    assert f"It ends at record {end['record']}, {fingerprint(end['hash'])}" in said
    return said


def assert_fails(verifier, bundle, why="", **evidence):
    said = verifier(bundle, **evidence)
    assert said.startswith("FAILED") and why in said, said
