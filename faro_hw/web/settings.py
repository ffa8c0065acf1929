"""Where the display and the console are served."""

import re

from pydantic import Field, field_validator

from faro_common.errors import InputError
from faro_common.models import Frozen

_LABEL = "[0-9A-Za-z_-]{1,63}"
_ADDRESS = re.compile(
    rf"(?:\[(?P<ipv6>[0-9A-Fa-f:.]+)\]|(?P<host>{_LABEL}(?:\.{_LABEL})*)):(?P<port>[0-9]{{1,5}})"
)
_HIGHEST_PORT = 65535


def split_address(address: str) -> tuple[str, int]:
    found = _ADDRESS.fullmatch(address)
    if not found or int(found["port"]) > _HIGHEST_PORT:
        raise InputError(
            f"{address!r} is not an address to serve pages on. Give HOST:PORT with a port up to "
            f"{_HIGHEST_PORT}, such as 127.0.0.1:8080 for this machine alone "
            "or 0.0.0.0:8080 for the whole network."
        )
    return found["ipv6"] or found["host"], int(found["port"])


class WebSettings(Frozen):
    http: str = Field(
        default="127.0.0.1:8080",
        description="HOST:PORT of the display and the console. 0.0.0.0:8080 lets other devices "
        "on the network open them, and port 0 means any free port.",
    )

    @field_validator("http")
    @classmethod
    def _is_an_address(cls, http: str) -> str:
        split_address(http)
        return http
