"""Which broker to use, and how to sign in to it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, field_validator, model_validator

from faro_common.errors import InputError
from faro_common.models import Frozen

_DEFAULT_PORTS = {"mqtt": 1883, "mqtts": 8883}


@dataclass(frozen=True)
class BrokerAddress:
    host: str
    port: int
    tls: bool


def parse_broker_url(url: str) -> BrokerAddress:
    if "@" in url:
        # The URL is not quoted here, since it holds a secret.
        raise InputError(
            "The broker's URL has a user or password in it, which logs and the list of processes "
            "would show. Take them out, and set user and password_file under [mqtt]."
        )
    try:
        parts = urlsplit(url.strip())
        port = _DEFAULT_PORTS[parts.scheme] if parts.port is None else parts.port
        # A name that cannot be encoded would otherwise fail at each connection.
        host = (parts.hostname or "").encode("idna").decode()
        surplus = parts.path.strip("/") or parts.query or parts.fragment
        if parts.scheme in _DEFAULT_PORTS and host and port and not surplus:
            return BrokerAddress(host, port, tls=parts.scheme == "mqtts")
    except (KeyError, ValueError):
        pass
    raise InputError(
        f"{url.partition('?')[0][:80]!r} is not a broker's URL. Write mqtt://HOST:PORT, or "
        "mqtts://HOST:PORT for TLS, with a port from 1 to 65535 and nothing after it."
    )


class MqttSettings(Frozen, hide_input_in_errors=True):
    broker: str | None = Field(
        default=None,
        description="mqtt://HOST:PORT, or mqtts://HOST:PORT for TLS. "
        "Without it the table runs a broker of its own, on loopback",
    )
    embedded_port: int = Field(
        default=1883,
        ge=0,
        le=65535,
        description="The port of the table's own broker. If it is 0 or taken, a free one is used",
    )
    user: str | None = Field(
        default=None,
        min_length=1,
        max_length=256,
        description="The name to sign in with. Under the shipped ACL it is the table's name",
    )
    password: SecretStr | None = Field(
        default=None, description="The user's password. password_file keeps it out of this file"
    )
    password_file: Path | None = Field(
        default=None, description="A file whose first line is the user's password"
    )
    ca_file: Path | None = Field(
        default=None,
        description="The PEM certificate of whoever signed the broker's, for mqtts://. "
        "Without it the system's authorities are trusted",
    )

    @field_validator("broker")
    @classmethod
    def _is_a_broker_url(cls, url: str | None) -> str | None:
        if url is not None:
            parse_broker_url(url)
        return url

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.password and self.password_file:
            raise InputError("Both password and password_file are set. Keep one of them.")
        if (self.password or self.password_file) and not self.user:
            raise InputError("A password is set but no user. Set user too.")
        if self.ca_file and self.broker and not parse_broker_url(self.broker).tls:
            raise InputError(
                f"ca_file is set, but {self.broker} does not use TLS, so nothing would be "
                "encrypted. Start the URL with mqtts://, or take ca_file out."
            )
        return self

    def read_password(self) -> str | None:
        if self.password_file is None:
            return self.password.get_secret_value() if self.password else None
        try:
            with self.password_file.expanduser().open(encoding="utf-8-sig") as file:
                password = file.readline(4096).rstrip("\n")
        except (OSError, UnicodeError) as error:
            cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
            raise InputError(
                f"The MQTT password_file {self.password_file} cannot be read: {cause}. "
                "Check the path, and that the service's user may read it."
            ) from None
        if not password:
            raise InputError(
                f"The first line of the MQTT password_file {self.password_file} is empty. "
                "Put the password there."
            )
        return password
