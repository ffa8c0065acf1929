from pathlib import Path

import pytest

from faro_common.errors import InputError
from faro_hw.service.settings import MAX_BYTES, Settings, load_settings
from tests.support import faro_hw

CLEAN = 'table = "two"\n[camera]\nsource = 0\nstall_s = 3\n[case_keep]\nlamps = true\n'


@pytest.fixture
def saved(tmp_path):
    def save(content):
        file = tmp_path / "table.toml"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    return save


def refusal(file, flags=None):
    with pytest.raises(InputError) as refused:
        load_settings(file, flags)
    return str(refused.value)


def test_an_empty_file_gives_the_defaults(saved):
    assert load_settings(saved("")) == load_settings(None) == Settings()


def test_flags_override_the_file_and_absent_flags_do_not(saved):
    settings = load_settings(saved(CLEAN), {"camera.source": "rpicam", "table": None})
    assert (settings.camera.source, settings.camera.stall_s, settings.table) == ("rpicam", 3, "two")
    assert "http" not in settings.web.model_fields_set


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("[camera]", "\n\n  [Camera]  ").replace("stall_s", "STALL-S"),
        CLEAN.replace("case_keep", '"Case keep"').replace("= 0", '= "0"'),
        CLEAN.replace("true", '"Yes"').replace("3", '"3.0"'),
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(saved, typed):
    assert load_settings(saved(typed)) == load_settings(saved(CLEAN))


def test_paths_start_from_the_file_and_flags_from_the_working_folder(saved, tmp_path, monkeypatch):
    saved('data = "d"\nbackup = "~/b"\n[camera]\nsource = "./0"\n[mqtt]\nca_file = "/ca"')
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    settings = load_settings(Path("../table.toml"), {"deck": Path("my.deck")})
    assert settings.data.resolve() == tmp_path / "d"
    assert Path(settings.camera.source).resolve() == tmp_path / "0"
    assert settings.deck == tmp_path / "elsewhere/my.deck"
    assert (settings.backup, settings.mqtt.ca_file) == (Path.home() / "b", Path("/ca"))


@pytest.mark.parametrize("source", ["0", "RPicam", "/dev/video2", "rtsp://camera.invalid/a//b"])
def test_a_device_or_a_stream_is_no_path(saved, source):
    assert load_settings(saved(f'camera.source = "{source}"')).camera.source == source


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("[camera]\nsorce = 0", "camera.sorce. Did you mean source, under [camera]?"),
        ("[camra]\nsource = 0", "Did you mean the section [camera]?"),
        ("lamps = true", "Did you mean lamps, under [case_keep]?"),
        ('[web]\ndata = "d"', "Did you mean data, above the first section?"),
        ("zzz = 1", "`faro-hw init` writes"),
        ("camera = 0", "camera is a section"),
        ("version = 2", "not of version 1"),
        ("table = 2", 'Put it in "quotes"'),
        ('[camera]\nstall_s = "2,5"', "decimal point"),
        ("[camera]\nfps = 1\nwidth = 1", "Also check camera.fps"),
        ("[camera]\nstall_s = nan", "camera.stall_s"),
        ("[camera]\nfps = 30\nFPS = 20", "fps is set twice"),
        ("[case_keep]\nlamps = True", "line 2"),
        ('deck = ""', "deck names nothing"),
        ('data = "a\\u0000"', "data names nothing"),
        ('data = "~nobody-at-all/d"', "a user who does not exist"),
        pytest.param("table = " + "9" * 5000, "not valid TOML", id="long number"),
        pytest.param("a" + ".a" * 2000 + " = 1", "no setting called a", id="deep name"),
        pytest.param("#" * (MAX_BYTES + 1), "over 256 KB", id="large"),
        pytest.param(CLEAN.encode("utf-16"), "as UTF-8", id="utf-16"),
    ],
)
def test_a_wrong_file_is_refused_with_its_place_and_cause(saved, content, words):
    file = saved(content)
    message = refusal(file)
    assert message.startswith(f"{file}: ") and words in message and "\n" not in message


def test_a_wrong_flag_is_not_blamed_on_the_file(saved):
    assert refusal(saved(CLEAN), {"web.http": "8080"}).startswith("The command line: web.http")


@pytest.mark.parametrize(
    "content",
    [
        "[mqtt]\npassword = 271828",
        "[mqtt]\npassword = x271828",
        '[mqtt]\npassword = "271828"',
        '[mqtt]\npasword = "271828"',
        "[mqtt]\npassword_file = 271828",
        '[mqtt]\nbroker = "mqtt://main:271828@pit.invalid"',
        '[[mqtt]]\npassword = "271828"',
        '[table]\npassword = "271828"',
        '[camera]\nsource = ["rtsp://me:271828@camera.invalid"]',
        'camera = "rtsp://me:271828@camera.invalid"',
    ],
)
def test_no_refusal_repeats_a_secret(saved, content):
    assert "271828" not in refusal(saved(content))


def test_a_misspelt_setting_is_one_line_and_status_2(saved):
    done = faro_hw("run", "--config", saved("[box]\nprot = 'auto'"))
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.count("\n") == 1 and "Did you mean port, under [box]?" in done.stderr
