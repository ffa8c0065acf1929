import pytest
from pydantic import BaseModel, ValidationError

from faro_common.errors import InputError
from faro_hw.mqtt.connection import ConnectOptions
from faro_hw.mqtt.settings import BrokerAddress, MqttSettings, parse_broker_url
from faro_hw.mqtt.topics import TableName, parse_topic, topic

SECRET = "tiger-1882"


@pytest.mark.parametrize(
    ("url", "address"),
    [
        ("mqtt://pit", BrokerAddress("pit", 1883, tls=False)),
        (" MQTTS://Pit.local/ ", BrokerAddress("pit.local", 8883, tls=True)),
        ("mqtt://[::1]:1999", BrokerAddress("::1", 1999, tls=False)),
    ],
)
def test_a_url_names_host_port_and_tls(url, address):
    assert parse_broker_url(url) == address


@pytest.mark.parametrize(
    "url",
    [
        *("", "pit", "pit:1883", "http://pit:80", "mqtt://", "mqtt://[::1", "mqtt://a..b"),
        *("mqtt://pit:0", "mqtt://pit:70000", "mqtt://pit:x", "mqtt://pit/faro"),
    ],
)
def test_anything_else_is_refused_with_the_form_to_use(url):
    with pytest.raises(InputError, match="mqtt://HOST:PORT"):
        parse_broker_url(url)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"broker": f"mqtt://main:{SECRET}@pit"}, "password_file"),
        ({"broker": f"mqtt://pit?password={SECRET}"}, "nothing after it"),
        ({"password": SECRET}, "no user"),
        ({"user": "main", "password": SECRET, "password_file": "p"}, "Keep one"),
        ({"user": "main", "pasword": SECRET}, "pasword"),
        ({"user": "main", "password": SECRET, "broker": "mqtt://pit", "ca_file": "c"}, "mqtts://"),
    ],
)
def test_a_mistake_is_named_and_the_password_is_not(fields, cause):
    with pytest.raises(ValidationError, match=cause) as refusal:
        MqttSettings(**fields)
    assert SECRET not in str(refusal.value)


def test_the_password_is_in_no_repr_or_dump():
    settings = MqttSettings(user="main", password=SECRET)
    assert settings.read_password() == SECRET
    assert SECRET not in f"{settings!r} {settings.model_dump()} {settings.model_dump_json()}"


@pytest.mark.parametrize("text", [SECRET, f"{SECRET}\n", f"\ufeff{SECRET}\r\n\r\n"])
def test_a_password_file_reads_the_same_from_any_editor(tmp_path, text):
    (tmp_path / "p").write_bytes(text.encode())
    assert MqttSettings(user="main", password_file=tmp_path / "p").read_password() == SECRET


@pytest.mark.parametrize(
    ("field", "content", "cause"),
    [
        ("password_file", None, "No such file"),
        ("password_file", b"\n", "is empty"),
        ("password_file", SECRET.encode("utf-16"), "not UTF-8"),
        ("ca_file", None, "No such file"),
        ("ca_file", b"not a certificate", "holds no certificate"),
    ],
)
def test_an_unusable_file_is_refused_before_connecting(tmp_path, field, content, cause):
    if content:
        (tmp_path / "file").write_bytes(content)
    settings = MqttSettings(user="main", **{field: tmp_path / "file"})
    with pytest.raises(InputError, match=f"{field} {tmp_path}/file .*{cause}"):
        ConnectOptions(settings, "mqtts://127.0.0.1")


@pytest.mark.parametrize("name", ["main", "7", "Table 2", "back-room_1.a", "Salón"])
def test_a_table_is_one_level_of_its_topics(name):
    assert topic(name, "state") == f"faro/v1/{name}/state"
    assert parse_topic(topic(name, "state")) == (name, "state")


@pytest.mark.parametrize(
    "name", ["", "a/b", "+", "#", "a+", "$SYS", "..", " a", "a ", "a\n", "a\0b", "<b>", "x" * 33]
)
def test_no_topic_syntax_gets_into_a_table_name(name):
    class Settings(BaseModel):
        table: TableName

    for use in (TableName, topic, lambda name: Settings(table=name)):
        with pytest.raises(ValueError, match="cannot name a table"):
            use(name)


@pytest.mark.parametrize(
    "text",
    ["main/state", "faro/v2/main/state", "faro/v1/main/other", "faro/v1//state", "faro/v1/a"],
)
def test_other_topics_are_not_a_tables(text):
    assert parse_topic(text) is None
