"""A table that starts again with the last deal's piles in view."""

from contextlib import closing
from itertools import chain

import pytest

from faro_hw.audit.log.reader import LogReader
from faro_hw.service.app import Service
from tests.scenarios.settings import settings
from tests.support import wait_for
from tests.table.bench import TableHarness, shuffled
from tests.vision.tracking.rig import BARE, WIDE
from vision.enrollment.deck import Deck
from vision.synthetic.films import write_video
from vision.synthetic.packs.pack import draw_pack
from vision.synthetic.scene import Scene

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("stage", [WIDE, BARE], ids=["box", "bare"])
@pytest.mark.parametrize("top", ["7D", "QD"])
def test_a_pile_is_not_shown_as_the_soda_while_a_hand_hides_the_pack(tmp_path, stage, top):
    last = [*(card for card in shuffled() if card not in (top, "8S")), top, "8S"]
    with TableHarness(tmp_path / "data") as table:
        table.deal(last)
    faces = draw_pack()
    Deck.of(faces).save(tmp_path / "drawn.deck")
    scene = Scene(faces, stage)
    list(chain(scene.load(last[-4:]), *(chain(scene.pull(), scene.rest(10)) for _ in range(3))))
    list(scene.lift_out())
    loading = list(scene.load(["6D", "2C"], frames=36))
    write_video(tmp_path / "film.avi", chain(loading[12:], scene.rest(30)))

    flags = {"camera.source": str(tmp_path / "film.avi"), "deck": tmp_path / "drawn.deck"}
    with Service(settings(tmp_path / "data", flags), paced=False) as service:
        wait_for(lambda: service.finished)
    with closing(LogReader(tmp_path / "data")) as log, log.snapshot() as db:
        query = "SELECT json_extract(body, '$.record.top.card') FROM records WHERE type = ?"
        sodas = {card for (card,) in db.execute(query, ("pack_ready",))}
    assert sodas == {last[0], "6D"}
