import json

import pytest

from faro_common.errors import InputError
from faro_hw.audit.log import bundle
from tests.audit.evening import SECOND
from tests.audit.tampering import export, members_of


def test_one_deal_comes_with_its_pictures_and_deck_and_no_others(evening, tmp_path):
    members = members_of(export(evening, tmp_path / "deal.zip", (2, 2)))
    pictures = {content[:2].decode() for name, content in members.items() if ".jpg" in name}
    assert set(SECOND[:5]) <= pictures and len(pictures) <= 7
    assert b"a deck file" in members.values()
    lines = [json.loads(line) for line in members["records.jsonl"].splitlines()]
    assert {line["entry"]["deal"] for line in lines} == {2}


@pytest.mark.parametrize("deals", [(4, 4), (3, 4), (0, 0), (10**30, 10**30)])
def test_a_deal_that_is_not_there_is_refused_and_nothing_is_written(evening, tmp_path, deals):
    with pytest.raises(InputError, match=r"there is no deal \d+. It holds deals 1 to 3"):
        export(evening, tmp_path / "deal.zip", deals)
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


def test_an_export_that_could_not_be_verified_is_not_made(evening, tmp_path, monkeypatch):
    monkeypatch.setattr(bundle, "MAX_FILES", 20)
    with pytest.raises(InputError, match="more than a bundle holds"):
        export(evening, tmp_path / "all.zip")
    assert not (tmp_path / "all.zip").exists()
