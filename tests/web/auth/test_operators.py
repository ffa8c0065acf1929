import json

import pytest

from faro_common.errors import InputError
from faro_hw.web.auth.operators import Operators
from tests.support import faro_hw


@pytest.fixture
def operators(tmp_path):
    return Operators(tmp_path)


def test_the_pin_is_stored_only_as_a_hash_in_a_private_file(operators, tmp_path):
    operators.add("Bea", "24681012", ["supervisor", "dealer"])
    file = tmp_path / "operators.json"
    assert "24681012" not in file.read_text()
    assert json.loads(file.read_text())["accounts"][0]["pin_hash"].startswith("$argon2id$")
    assert file.stat().st_mode & 0o777 == 0o600


def test_a_name_is_known_however_it_is_typed_but_only_with_its_pin(operators):
    account = operators.add("Zoë  Lee", "1234", ["dealer"])
    assert operators.check(" zoe\u0308 LEE ", "1234") == account
    assert operators.check("Zoë Lee", "1235") is None
    assert operators.check("Nobody", "1234") is None
    with pytest.raises(InputError, match="Zoë Lee is already an operator"):
        operators.add("ZOË LEE", "5678", ["dealer"])


def test_a_badge_number_is_never_given_out_twice(operators):
    operators.add("Bea", "1234", ["dealer"])
    operators.add("Dan", "1234", ["dealer"])
    operators.remove("Dan")
    operators.add("Dan", "1234", ["dealer"])
    operators.set_pin("Bea", "4321")
    assert [(a.name, a.badge) for a in operators.accounts()] == [("Bea", 1), ("Dan", 3)]


@pytest.mark.parametrize(
    ("name", "pin", "roles", "words"),
    [
        ("Bea", "123", ["dealer"], "4 to 12 digits"),
        ("Bea", "1" * 13, ["dealer"], "4 to 12 digits"),
        ("Bea", "12 34", ["dealer"], "4 to 12 digits"),
        (" ", "1234", ["dealer"], "1 to 40 printable"),
        ("B" * 41, "1234", ["dealer"], "1 to 40 printable"),
        ("Bea\x1b[2J", "1234", ["dealer"], "1 to 40 printable"),
        ("Bea", "1234", [], "a dealer, a supervisor or both"),
        ("Bea", "1234", ["owner"], "a dealer, a supervisor or both"),
    ],
)
def test_a_bad_operator_is_refused(operators, name, pin, roles, words):
    with pytest.raises(InputError, match=words):
        operators.add(name, pin, roles)
    assert operators.accounts() == []


@pytest.mark.parametrize(
    ("content", "words"), [('{"version": 2}', "newer faro-hw"), ('{"vers', "is damaged")]
)
def test_a_file_that_cannot_be_understood_is_left_alone(operators, tmp_path, content, words):
    file = tmp_path / "operators.json"
    file.write_text(content)
    with pytest.raises(InputError, match=words):
        operators.add("Bea", "1234", ["dealer"])
    assert file.read_text() == content


def test_the_command_adds_lists_changes_and_removes(operators, tmp_path):
    def run(*arguments, pin=""):
        return faro_hw("operator", *arguments, "--data", tmp_path, input=pin)

    added = run("add", "Bea", "--role", "both", pin="2468\r\n")
    assert added.stdout == "Bea has badge 1, as dealer and supervisor.\n"
    assert run("list").stdout.split() == ["1", "dealer", "and", "supervisor", "Bea"]
    assert run("pin", "bea", pin="1357\n").returncode == 0
    assert operators.check("Bea", "1357").operator.supervisor

    refused = run("pin", "Bea", pin="my secret\n")
    assert refused.returncode == 2
    assert refused.stderr == "faro-hw: A PIN is 4 to 12 digits, with nothing between them.\n"

    assert run("remove", "Bea").returncode == 0
    assert operators.accounts() == []


def test_the_commands_use_the_data_folder_that_the_settings_name(tmp_path, monkeypatch):
    settings = tmp_path / "table.toml"
    settings.write_text('data = "saloon"\n')
    added = faro_hw("operator", "add", "Bea", "--config", settings, input="1234\n")
    assert added.returncode == 0, added.stderr
    assert [account.name for account in Operators(tmp_path / "saloon").accounts()] == ["Bea"]
    monkeypatch.setenv("FARO_HW_CONFIG", str(settings))
    assert "Bea" in faro_hw("operator", "list").stdout
    assert str(tmp_path / "saloon") in faro_hw("audit", "list").stderr
