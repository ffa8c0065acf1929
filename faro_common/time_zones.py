"""Time zones, by their IANA names."""

from datetime import datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from faro_common.errors import InputError


def checked_zone(name: str) -> str:
    """The name as the zone database spells it."""
    known = {zone.casefold(): zone for zone in available_timezones()}
    if zone := known.get(name.strip().replace(" ", "_").casefold()):
        return zone
    raise InputError(f"{name!r} is not a time zone. Give one such as Europe/Paris or UTC.")


@cache
def machine_zone() -> str:
    """UTC if this machine's zone has no name."""
    from tzlocal import get_localzone_name

    try:
        return ZoneInfo(get_localzone_name() or "UTC").key
    except (LookupError, ValueError):
        return "UTC"


def zone_name(logged: str | None) -> str:
    """The logged zone if this machine knows it, and otherwise this machine's own."""
    try:
        return ZoneInfo(logged or machine_zone()).key
    except (LookupError, ValueError, OSError):
        return machine_zone()


def local_time(time: str, logged_zone: str | None) -> datetime:
    """`time` is ISO 8601, with its offset."""
    return datetime.fromisoformat(time).astimezone(ZoneInfo(zone_name(logged_zone)))
