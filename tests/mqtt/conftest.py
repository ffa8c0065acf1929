from contextlib import ExitStack

import pytest

from faro_hw.mqtt.broker import EmbeddedBroker
from tests.brokers import Mosquitto


@pytest.fixture(autouse=True)
def long_flush(monkeypatch):
    """A busy machine must not cut a publisher's last deliveries short."""
    monkeypatch.setattr("faro_hw.mqtt.publisher.FLUSH_S", 30)


@pytest.fixture
def closing():
    """Whatever a test starts is stopped, last first."""
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def embedded():
    broker = EmbeddedBroker(0)
    broker.start()
    yield broker
    broker.stop()


@pytest.fixture
def mosquitto(program, tmp_path):
    with Mosquitto(program("mosquitto"), tmp_path) as broker:
        yield broker


@pytest.fixture(params=["embedded", "mosquitto"])
def broker(request):
    return request.getfixturevalue(request.param)
