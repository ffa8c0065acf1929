"""The table's signing key, and its public half as a file that anyone may keep."""

import os
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from faro_common.errors import InputError
from faro_common.files import atomic_write

KEY_FILE = "signing.key"
_MAX_KEY_FILE_BYTES = 10_000


def save_key(key: Ed25519PrivateKey, data: Path) -> None:
    pem = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    with atomic_write(data / KEY_FILE) as draft:
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        with os.fdopen(descriptor, "wb") as file:
            file.write(pem)


def load_key(data: Path) -> Ed25519PrivateKey:
    path = data / KEY_FILE
    advice = "Put back the key that signed this log, or start a new log in another data folder."
    try:
        key = serialization.load_pem_private_key(path.read_bytes(), password=None)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). {advice}") from error
    except (ValueError, TypeError, UnsupportedAlgorithm) as error:
        raise InputError(f"{path}: the signing key is damaged. {advice}") from error
    if not isinstance(key, Ed25519PrivateKey):
        raise InputError(f"{path}: not an Ed25519 key. {advice}")
    return key


def public_hex(key: Ed25519PublicKey) -> str:
    return key.public_bytes_raw().hex()


def public_from_hex(text: str) -> Ed25519PublicKey:
    return Ed25519PublicKey.from_public_bytes(bytes.fromhex(text))


def public_pem(key: Ed25519PublicKey) -> str:
    form = serialization.PublicFormat.SubjectPublicKeyInfo
    return key.public_bytes(serialization.Encoding.PEM, form).decode()


def read_public_key(path: Path) -> Ed25519PublicKey:
    refusal = f"{path}: not an Ed25519 public key. Give a file made by `faro-hw audit key`."
    try:
        with path.open("rb") as file:
            key = serialization.load_pem_public_key(file.read(_MAX_KEY_FILE_BYTES))
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from error
    except (ValueError, UnsupportedAlgorithm) as error:
        raise InputError(refusal) from error
    if not isinstance(key, Ed25519PublicKey):
        raise InputError(refusal)
    return key
