"""Settings for a service that a test runs in its own process."""

from faro_hw.service.settings import load_settings


def settings(data, flags=None):
    free_ports = {"mqtt.embedded_port": 0, "web.http": "127.0.0.1:0"}
    return load_settings(None, {"data": data, **free_ports, **(flags or {})})
