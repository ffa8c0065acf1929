"""The real service on a video, with a log of its own and free ports."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from faro_hw.service.app import Service
from faro_hw.service.settings import Settings, load_settings


@contextmanager
def scratch_settings(video: Path, deck: Path | None, disk: Path) -> Iterator[Settings]:
    """The log goes on `disk`, since a temporary folder may be in memory and sync in no time."""
    with TemporaryDirectory(prefix="faro-bench-", dir=disk) as data:
        yield load_settings(
            None,
            {
                "data": data,
                "deck": deck,
                "camera.source": str(video),
                "mqtt.embedded_port": 0,
                "web.http": "127.0.0.1:0",
            },
        )


def tend_until(service: Service, is_done: Callable[[], object]) -> None:
    while not is_done():
        service.supervise()
        time.sleep(0.1)
