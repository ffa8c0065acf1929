"""The Pi's pins, through lgpio and nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from faro_common.errors import InputError

PinFactory = Any
"""A gpiozero.Factory. gpiozero has no type annotations."""


def production_pin_factory() -> PinFactory:
    """Left to itself, gpiozero would try one pin library after another, with only a warning."""
    from gpiozero import Device

    try:
        from gpiozero.pins.lgpio import LGPIOFactory
    except (ImportError, AttributeError) as error:
        # Where lgpio has no wheel, pip installs an old release that is an empty module.
        raise InputError(
            f"The case keep needs lgpio, which is missing or empty ({error}). On a Pi, run "
            "`sudo apt install python3-lgpio`, make the virtual environment with "
            "--system-site-packages, and remove any lgpio that pip installed. "
            "Elsewhere, turn lamps and buttons off in the settings."
        ) from None
    except OSError as error:
        raise InputError(
            f"lgpio cannot start ({error}). It makes a file in the working directory, "
            "so run from one that this user may write to."
        ) from None
    try:
        factory = LGPIOFactory()
    except Exception as error:
        raise InputError(
            f"The GPIO pins cannot be opened ({error}). Check that this is a Raspberry Pi, "
            "and that this user is in the gpio group."
        ) from None
    # gpiozero's software SPI asks for the default factory even when it is given one.
    Device.pin_factory = factory
    return factory


@contextmanager
def claiming(part: str) -> Iterator[None]:
    """Turns a failure to claim pins into an InputError. lgpio's errors have no narrower base."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"The pins of {part} cannot be used ({error}). Check their numbers in the settings, "
            "and that no other program, such as a running table, has them."
        ) from error
