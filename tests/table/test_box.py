"""The box and the camera together, and the box alone."""

import pytest

from faro_hw.records.format.commands import Key
from tests.table.bench import EMPTY, UNKNOWN, TableHarness, shuffled
from vision.sightings import Transition

PACK = shuffled()


@pytest.fixture
def box_alone(tmp_path):
    with TableHarness(tmp_path, parts=("box",)) as bench:
        yield bench


@pytest.mark.parametrize(
    "order", ["box first", "camera first", "face between", "camera far behind"]
)
def test_the_box_and_the_camera_may_report_in_any_order(boxed, order):
    boxed.load(PACK[0])
    for card in PACK[1:]:
        if order == "camera first":
            boxed.show(card, Transition.PULLED)
            assert card not in boxed.state.deal.cards
            boxed.report_pull()
        elif order == "face between":
            boxed.box_report("slit_entered")
            boxed.show(card, Transition.PULLED)
            boxed.box_report("pull", "one")
        else:
            boxed.report_pull()
            boxed.advance(1.5 if order == "camera far behind" else 0)
            boxed.show(card, Transition.PULLED)
        assert boxed.state.deal.cards[-1] == card
    assert (boxed.events_of("alert"), boxed.state.deal.outcome) == ([], "complete")


@pytest.mark.parametrize("position", [1, 6], ids=["first pull", "mid-deal"])
def test_two_cards_as_one_hold_on_that_pull(boxed, position):
    boxed.deal(PACK[:position])
    boxed.report_pull("two")
    assert (boxed.alerts, len(boxed.state.deal.cards)) == (["double_pull"], position)
    boxed.show(PACK[position + 1], Transition.PULLED)
    boxed.resolve("missed_cards", PACK[position])
    assert (boxed.alerts, list(boxed.state.deal.cards)) == ([], PACK[: position + 2])


def test_an_unsure_thickness_is_only_logged(boxed):
    boxed.deal(PACK[:3])
    boxed.pull(PACK[3], "unsure")
    assert (boxed.alerts, len(boxed.state.deal.cards)) == ([], 4)
    assert any(getattr(entry.record, "thickness", None) == "unsure" for entry in boxed.entries)


def test_a_face_that_changes_with_no_pull_holds_after_the_wait(boxed):
    boxed.deal(PACK[:3])
    boxed.show(PACK[3])
    boxed.advance(0.29)
    assert (boxed.alerts, boxed.public.betting_open) == ([], False)
    boxed.advance(0.02)
    assert (boxed.alerts, len(boxed.state.deal.cards)) == (["no_pull"], 3)
    boxed.resolve("carry_on")
    assert list(boxed.state.deal.cards) == PACK[:4]


def test_cutting_a_ready_pack_raises_nothing(boxed):
    boxed.load(PACK[0])
    boxed.box_report("lid_opened")
    boxed.show(PACK[9], Transition.CHANGED)
    boxed.advance(0.5)
    boxed.box_report("lid_closed")
    assert (boxed.events, boxed.public.cards) == ([], [PACK[9]])


def test_the_lid_holds_mid_deal(boxed):
    boxed.deal(PACK[:3])
    boxed.box_report("lid_opened")
    boxed.pull(PACK[3])
    assert (boxed.alerts, len(boxed.state.deal.cards)) == (["lid_opened"], 3)
    boxed.resolve("carry_on")
    assert len(boxed.state.deal.cards) == 4


@pytest.mark.parametrize(("pulls", "alerts"), [(0, ["no_pull"]), (1, []), (2, ["gap"])])
def test_a_covered_change_counts_only_if_the_box_reported_exactly_one_pull(boxed, pulls, alerts):
    boxed.deal(PACK[:3])
    boxed.see_motion()
    for _ in range(pulls):
        boxed.report_pull()
    boxed.cover(PACK[5])
    assert (boxed.alerts, len(boxed.state.deal.cards)) == (alerts, 3 if alerts else 4)


def test_a_second_pull_still_in_the_slit_is_waited_for(boxed):
    boxed.deal(PACK[:3])
    boxed.report_pull()
    boxed.box_report("slit_entered")
    boxed.show(PACK[4], Transition.COVERED)
    boxed.box_report("pull", "one")
    assert (boxed.alerts, len(boxed.state.deal.cards)) == (["gap"], 3)


@pytest.mark.parametrize("what_follows", ["nothing", "the same face", "another pull"])
def test_a_pull_that_shows_no_new_face_holds(boxed, what_follows):
    boxed.deal(PACK[:3])
    boxed.report_pull()
    if what_follows == "nothing":
        boxed.advance(2.1)
    elif what_follows == "the same face":
        boxed.show(PACK[2])
    else:
        boxed.pull(PACK[4])
    assert (boxed.alerts, len(boxed.state.deal.cards)) == (["unreadable_card"], 3)
    boxed.resolve("name_card", PACK[3])
    assert list(boxed.state.deal.cards) == PACK[: 5 if what_follows == "another pull" else 4]


@pytest.mark.parametrize("trouble", ["lost", "booted", "overflow"])
def test_an_interrupted_box_neither_confirms_a_pull_nor_raises_no_pull(boxed, trouble):
    boxed.deal(PACK[:3])
    boxed.presence("box", False) if trouble == "lost" else boxed.box_report(trouble)
    boxed.show(PACK[3], Transition.PULLED)
    boxed.advance(1)
    assert (boxed.state.held, len(boxed.state.deal.cards)) == (False, 4)
    boxed.box_report("overflow")
    boxed.report_pull()
    boxed.cover(PACK[4])
    assert "gap" in boxed.alerts


def test_a_backlog_raises_double_pull_but_counts_no_card_twice(boxed):
    boxed.deal(PACK[:3])
    boxed.presence("box", False)
    boxed.pull_each(PACK[3:5])
    assert boxed.alerts == ["box_lost"]
    boxed.report_pull()
    boxed.report_pull("two")
    boxed.presence("box", True)
    assert boxed.alerts == ["double_pull"]
    boxed.resolve("carry_on")
    boxed.advance(20)
    boxed.pull(PACK[5])
    assert (boxed.alerts, list(boxed.state.deal.cards)) == ([], PACK[:6])


def test_a_card_in_the_slit_closes_betting_until_the_next_winner(boxed):
    boxed.deal(PACK[:3])
    assert boxed.public.betting_open
    boxed.box_report("slit_entered")
    boxed.box_report("pushed_back")
    assert not boxed.public.betting_open
    boxed.pull_each(PACK[3:5])
    assert boxed.public.betting_open


def test_a_card_keyed_under_a_covered_camera_is_matched_with_its_pull(boxed):
    boxed.deal(PACK[:3])
    boxed.see_motion()
    boxed.report_pull()
    boxed.do(Key(card=PACK[3][0]))
    boxed.advance(20)
    boxed.cover(PACK[3])
    boxed.pull(PACK[4])
    assert (boxed.events_of("alert"), len(boxed.state.deal.cards)) == ([], 5)


def test_the_last_card_pulled_ends_a_short_deal(boxed):
    boxed.deal(PACK[:51])
    boxed.report_pull()
    boxed.box_report("emptied")
    boxed.show(EMPTY, Transition.PULLED)
    assert (boxed.alerts, boxed.state.deal.outcome) == ([], "short")


def test_with_no_camera_each_pull_prompts_for_a_rank(box_alone):
    box_alone.report_pull()
    assert (box_alone.state.deal.number, box_alone.public.ranks_wanted) == (1, 2)
    box_alone.do(Key(card=PACK[0][0]))
    for card in PACK[1:]:
        assert (box_alone.public.ranks_wanted, box_alone.public.betting_open) == (1, False)
        box_alone.do(Key(card=card[0]))
        box_alone.report_pull()
    box_alone.box_report("emptied")
    assert (box_alone.state.deal.number, box_alone.state.deal.outcome) == (1, "complete")
    box_alone.report_pull()
    assert box_alone.state.deal.number == 2


def test_a_backlog_prompts_only_for_pulls_that_nobody_keyed(box_alone):
    box_alone.do(Key(card="7"))
    box_alone.presence("box", False)
    box_alone.do(Key(card="8"))
    box_alone.report_pull()
    box_alone.report_pull()
    assert box_alone.public.ranks_wanted == 1


@pytest.mark.parametrize("first_back", ["box", "camera"])
@pytest.mark.parametrize("loaded_in_sight", [True, False])
def test_a_deal_begun_during_a_restart_is_held(boxed, first_back, loaded_in_sight):
    boxed.deal(shuffled(1))
    if loaded_in_sight:
        boxed.load(PACK[0])
    boxed.restart()
    boxed.presence("box", False)
    if first_back == "camera":
        boxed.show(PACK[2])
    if not loaded_in_sight:
        boxed.box_report("lid_opened")
    boxed.report_pull()
    boxed.report_pull()
    boxed.presence("box", True)
    if first_back == "box":
        boxed.show(PACK[2])
    boxed.advance(1)
    assert boxed.alerts == ["gap"]
    boxed.resolve("missed_cards", *PACK[len(boxed.state.deal.cards) : 2])
    assert (boxed.state.deal.number, list(boxed.state.deal.cards)) == (2, PACK[:3])


@pytest.mark.parametrize("keyed", [PACK[-1], PACK[-1][0]])
def test_a_keyed_hock_is_not_taken_for_a_new_pack_when_the_camera_is_back(boxed, keyed):
    boxed.deal(PACK[:-1])
    boxed.presence("camera", False)
    boxed.pull(PACK[-1])
    boxed.do(Key(card=keyed))
    boxed.presence("camera", True)
    boxed.cover(PACK[-1])
    assert (boxed.public.phase, len(boxed.public.cards)) == ("ended", 52)
    boxed.deal(PACK[:3])
    assert (boxed.state.deal.number, list(boxed.state.deal.cards)) == (2, PACK[:3])


def test_a_named_hock_is_not_taken_for_a_new_pack_when_it_is_read_later(boxed):
    boxed.deal([*PACK[:-1], UNKNOWN])
    boxed.resolve("name_card", PACK[-1])
    boxed.cover(PACK[-1])
    assert (boxed.public.phase, boxed.public.cards) == ("ended", PACK)
