"""Setting up the service on Raspberry Pi OS. Any step may be repeated; settings and data stay."""

import os
import re
import shlex
import subprocess
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from faro_common.errors import InputError
from faro_common.files import atomic_write
from faro_hw.commissioning.boot_config import with_spi_on
from faro_hw.commissioning.settings_text import settings_text
from faro_hw.commissioning.survey import Found, settings_for, survey

PROGRAM = "opt/faro-hw"
SETTINGS = "etc/faro-hw/faro-hw.toml"
BOOT_CONFIG = "boot/firmware/config.txt"
UNIT = "faro-hw.service"

_PACKAGES = ("python3-lgpio", "avrdude")
_SERVICE_SETTINGS = {"data": "/var/lib/faro-hw", "web.http": "0.0.0.0:8080"}
_SYSTEM_FILES = {
    UNIT: (f"etc/systemd/system/{UNIT}", 0o644),
    "70-faro-hw.rules": ("etc/udev/rules.d/70-faro-hw.rules", 0o644),
    "sysusers.conf": ("etc/sysusers.d/faro-hw.conf", 0o644),
    "tmpfiles.conf": ("etc/tmpfiles.d/faro-hw.conf", 0o644),
    "faro-table": ("usr/local/bin/faro-table", 0o755),
}
_STARTING = (
    "udevadm control --reload",
    "udevadm trigger --subsystem-match=tty",
    "systemctl daemon-reload",
    f"systemctl restart {UNIT}",
)

Say = Callable[[str], None]


def install(root: Path, say: Say) -> None:
    """With a `root` other than /, only files under it change, and what is left to run is said."""
    root = root.resolve()
    is_running = root == Path("/")
    _require_a_pi(root)
    fetching = _commands_to_fetch(root)
    if is_running:
        _run_all(fetching, say)
    _set_up_files(root, survey if is_running else list, say)
    if is_running:
        _run_all(_STARTING, say)
        say(f"The table is running, and starts at every boot. Its settings are /{SETTINGS}")
    else:
        left = "".join(f"\n  sudo {command}" for command in (*fetching, *_STARTING))
        say(f"Nothing outside {root} was touched. On the Pi itself, this is left to run:{left}")


def _require_a_pi(root: Path) -> None:
    if not (root / BOOT_CONFIG).is_file():
        raise InputError(
            f"There is no {root / BOOT_CONFIG}, so this is not Raspberry Pi OS Bookworm or later. "
            "On another machine, use `faro-hw run`."
        )
    environment = root / PROGRAM / "pyvenv.cfg"
    remedy = "Run `sudo make install` in the faro-hw folder."
    if not (environment.is_file() and (root / PROGRAM / "bin/faro-hw").is_file()):
        raise InputError(f"The service runs /{PROGRAM}/bin/faro-hw, which is not there. {remedy}")
    if not re.search(r"include-system-site-packages *= *true", environment.read_text("utf-8")):
        raise InputError(f"/{PROGRAM} cannot see lgpio, which comes from apt. {remedy}")
    if os.geteuid() != 0:
        raise InputError("Only root can add a user and a service. Run this with sudo.")


def _commands_to_fetch(root: Path) -> tuple[str, ...]:
    """None when all is there, so that installing again needs no network."""
    query = ["dpkg-query", f"--admindir={root}/var/lib/dpkg", "--show"]
    known = _run([*query, "--showformat=${Package} ${db:Status-Status}\n"]).splitlines()
    missing = " ".join(name for name in _PACKAGES if f"{name} installed" not in known)
    if not missing:
        return ()
    return "apt-get update", f"apt-get install --yes --no-install-recommends {missing}"


def _set_up_files(root: Path, look: Callable[[], list[Found]], say: Say) -> None:
    for name, (place, mode) in _SYSTEM_FILES.items():
        _write(root / place, (files("faro_hw.defaults") / "system" / name).read_bytes(), mode)
        say(f"Wrote /{place}")
    if (root / SETTINGS).exists():
        say(f"Kept /{SETTINGS} as it is")
    else:
        found = look()
        text = settings_text(_SERVICE_SETTINGS | settings_for(found))
        _write(root / SETTINGS, text.encode(), 0o640)
        say("\n  ".join([f"Wrote /{SETTINGS}", *(each.remark for each in found)]))
    for tool in (["systemd-sysusers"], ["systemd-tmpfiles", "--create"]):
        _run([*tool, f"--root={root}", "faro-hw.conf"])
    say(f"The user faro owns {_SERVICE_SETTINGS['data']}")
    _run(["systemctl", f"--root={root}", "enable", UNIT])
    before = (root / BOOT_CONFIG).read_bytes()
    if (after := with_spi_on(before)) != before:
        _write(root / BOOT_CONFIG, after)
        say(f"Turned SPI on in /{BOOT_CONFIG}. Reboot before you use the lamps.")


def _write(path: Path, content: bytes, mode: int | None = None) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path.parent}: cannot be made ({error.strerror}).") from error
    with atomic_write(path) as draft:
        draft.write_bytes(content)
        # The boot partition is FAT, which has no modes.
        if mode is not None:
            draft.chmod(mode)


def _run_all(commands: tuple[str, ...], say: Say) -> None:
    for command in commands:
        say(f"Running {command}")
        _run(command.split())


def _run(command: list[str]) -> str:
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    except OSError as error:
        raise InputError(f"{command[0]} cannot be run ({error.strerror}).") from error
    if done.returncode:
        raise InputError(
            f"`{shlex.join(command)}` failed. Put that right, and install again. It said:\n"
            + done.stderr.strip()[-1000:]
        )
    return done.stdout
