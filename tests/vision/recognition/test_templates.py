import cv2
import numpy as np
import pytest

from faro_common.cards import PACK
from vision.enrollment.deck import Deck
from vision.recognition.reader import EnrolledReader
from vision.synthetic.augmentation import HARSH, ORDINARY, degrade


def test_every_card_reads_either_way_up_under_a_lip(reader, faces):
    for way in (1, -1):
        read = [reader.read(faces[card][9:-9, 9:-9][::way, ::way].copy()) for card in PACK]
        assert tuple(reading.card for reading in read) == PACK


@pytest.mark.parametrize(("conditions", "least_right"), [(ORDINARY, 103), (HARSH, 70)])
def test_a_degraded_face_is_read_or_refused_but_never_misread(
    reader, faces, conditions, least_right
):
    rng = np.random.default_rng(0)
    pairs = [(c, reader.read(degrade(faces[c], rng, conditions)).card) for c in PACK * 2]
    assert [(card, read) for card, read in pairs if read not in (card, None)] == []
    assert sum(card == read for card, read in pairs) >= least_right


def test_a_pip_too_many_is_not_passed_over_as_a_finger(reader, faces):
    face = faces["2S"].copy()
    face[110:170, 25:85] = faces["3S"][110:170, 70:130]
    assert reader.read(face).card is None


def test_a_card_that_was_not_enrolled_is_not_taken_for_its_neighbour(faces):
    absent = PACK[::3]
    reader = EnrolledReader(Deck.of({c: faces[c] for c in PACK if c not in absent}))
    assert {reader.read(faces[card]).card for card in (*absent, "joker", "blank")} == {None}


@pytest.fixture(scope="module")
def bare(faces):
    """The pack with no indices."""
    bare = {card: faces[card].copy() for card in PACK}
    for face in bare.values():
        face[:80, :36] = face[-80:, -36:] = faces["blank"][0, 0]
    return bare


@pytest.fixture(scope="module")
def bare_reader(bare):
    return EnrolledReader(Deck.of(bare))


@pytest.mark.parametrize("card", ["6H", "4D"])
def test_black_pips_beside_red_ones_are_no_card(bare, bare_reader, card):
    half = bare[card].shape[1] // 2
    black = cv2.cvtColor(bare[card].min(axis=2), cv2.COLOR_GRAY2BGR)
    assert bare_reader.read(bare[card]).card == card
    assert bare_reader.read(np.hstack([bare[card][:, :half], black[:, half:]])).card is None


def test_two_fingertips_are_both_left_out(bare, bare_reader):
    for card in ("4H", "9D", "TC"):
        face = cv2.line(bare[card].copy(), (60, -20), (60, 45), (40, 50, 80), 44)
        assert (
            bare_reader.read(cv2.circle(face, (180, -4), 24, (40, 50, 80), cv2.FILLED)).card == card
        )


@pytest.mark.parametrize("card", ["2C", "3D", "5D", "8H", "KS"])
@pytest.mark.parametrize("finger", [False, True])
def test_lips_that_show_in_the_window_are_left_out(bare, bare_reader, card, finger):
    face = cv2.copyMakeBorder(bare[card], 18, 0, 16, 0, cv2.BORDER_CONSTANT, value=(50, 70, 70))
    if finger:
        cv2.line(face, (120, -20), (120, 45), (40, 50, 80), 44)
    assert bare_reader.read(face).card == card


@pytest.mark.parametrize("suit", "SHDC")
def test_pips_that_touch_a_lip_are_not_fingers(bare, suit):
    """A five that is half uncovered would then be an ace."""
    five, paper = bare["5" + suit], bare["5" + suit][0, 0]
    ace = np.full_like(five, paper)
    ace[110:170, 75:125] = five[110:170, 75:125]
    face = ace.copy()
    face[20:90, 8:53], face[190:260, 8:53] = five[20:90, 43:88], five[190:260, 43:88]
    face[:, :8] = 90
    assert EnrolledReader(Deck.of(bare | {"A" + suit: ace})).read(face).card is None


@pytest.fixture(scope="module", params=[3, 4, 5, 6])
def stained_reader(bare, request):
    """Each seven was enrolled with a stain of this radius."""
    stain = (100, 185), request.param, (90,) * 3, cv2.FILLED
    sevens = {card: cv2.circle(bare[card].copy(), *stain) for card in PACK if card[0] == "7"}
    return EnrolledReader(Deck.of(bare | sevens))


@pytest.mark.parametrize("suit", "SHDC")
def test_a_stain_does_not_decide_between_a_six_and_a_seven_with_its_odd_pip_hidden(
    bare, stained_reader, suit
):
    face = cv2.line(bare["7" + suit].copy(), (100, -20), (100, 100), (70, 95, 140), 44)
    assert stained_reader.read(face).card in (None, "7" + suit)


def test_with_no_index_a_hidden_middle_pip_leaves_four_and_five_undecided(bare, bare_reader):
    assert bare_reader.read(bare["5H"]).card == "5H"
    for skin in ((120, 150, 205), (190, 205, 240), (50, 70, 105)):
        assert (
            bare_reader.read(cv2.line(bare["5H"].copy(), (100, 140), (260, 140), skin, 56)).card
            is None
        )
