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
from faro_hw.commissioning.detection import DetectedDevice, detect_devices, settings_for
from faro_hw.commissioning.settings_template import settings_text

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
_START_COMMANDS = (
    "udevadm control --reload",
    "udevadm trigger --subsystem-match=tty",
    "systemctl daemon-reload",
    f"systemctl restart {UNIT}",
)
_SPI = re.compile(rb"dtparam=(?:[^,#]*,)*spi(?:=(\w+))?\s*(?:[,#].*)?")
_ON = (None, b"on", b"true", b"yes", b"1")

Say = Callable[[str], None]


def install(root: Path, say: Say) -> None:
    """With a `root` other than /, only files under it change, and the other steps are printed."""
    root = root.resolve()
    is_live = root == Path("/")
    _require_a_pi(root)
    apt_commands = _apt_commands(root)
    if is_live:
        _run_all(apt_commands, say)
    _set_up_files(root, detect_devices if is_live else list, say)
    if is_live:
        _run_all(_START_COMMANDS, say)
        say(f"The table is running, and starts at every boot. Its settings are /{SETTINGS}")
    else:
        left = "".join(f"\n  sudo {command}" for command in (*apt_commands, *_START_COMMANDS))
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


def _apt_commands(root: Path) -> tuple[str, ...]:
    """Empty when every package is installed, so that installing again needs no network."""
    query = ["dpkg-query", f"--admindir={root}/var/lib/dpkg", "--show"]
    known = _run([*query, "--showformat=${Package} ${db:Status-Status}\n"]).splitlines()
    missing = " ".join(name for name in _PACKAGES if f"{name} installed" not in known)
    if not missing:
        return ()
    return "apt-get update", f"apt-get install --yes --no-install-recommends {missing}"


def _set_up_files(root: Path, detect: Callable[[], list[DetectedDevice]], say: Say) -> None:
    for name, (place, mode) in _SYSTEM_FILES.items():
        _write(root / place, (files("faro_hw.defaults") / "system" / name).read_bytes(), mode)
        say(f"Wrote /{place}")
    if (root / SETTINGS).exists():
        say(f"Kept /{SETTINGS} as it is")
    else:
        found = detect()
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


def with_spi_on(config: bytes) -> bytes:
    """The last line to set SPI wins, and one under a filter such as [pi4] is not for every Pi."""
    is_on, for_every_pi = False, True
    for line in map(bytes.strip, config.splitlines()):
        if line.startswith(b"["):
            for_every_pi = line.startswith(b"[all]")
        elif setting := _SPI.fullmatch(line):
            is_on = setting[1] in _ON and (for_every_pi or is_on)
    return config if is_on else config + b"\n[all]\n# For faro-hw's lamps.\ndtparam=spi=on\n"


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
