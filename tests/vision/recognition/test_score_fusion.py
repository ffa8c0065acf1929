import numpy as np
import pytest

from vision.recognition.network.reader import THRESHOLD
from vision.recognition.network.score_fusion import fuse_scores
from vision.recognition.network.views import SIGNS

NOTHING, UNKNOWN = "-", "?"


def scores(classes, believed):
    """The believed classes share the belief. With none, every class is as likely."""
    return [10.0 * (name in believed.split()) for name in classes]


def index(sign="", suit=""):
    return scores([*SIGNS, NOTHING, UNKNOWN], sign) + scores("SHDC", suit)


def body(rank="", suit=""):
    return scores("A23456789TJQK" + NOTHING, rank) + scores("SHDC", suit)


COVERED = index()


def verdict(first, second, middle):
    card, confidence = fuse_scores(np.array([first, second]), np.array(middle))
    assert 0 <= confidence <= 1
    return card if confidence >= THRESHOLD else None


@pytest.mark.parametrize(
    ("sign", "rank"),
    [*zip("A1ET7JBQDДKRH", "AAAA7JJQQQKKK", strict=True), ("10", "T"), ("Kn", "J"), ("Es", "A")],
)
def test_three_views_that_agree_name_the_card(sign, rank):
    assert verdict(index(sign, "H"), index(sign, "H"), body(rank, "H")) == rank + "H"


def test_one_index_and_the_pips_are_enough():
    assert verdict(COVERED, index("9", "C"), body("9", "C")) == "9C"


def test_the_indices_decide_when_a_pip_is_covered():
    assert verdict(index("5", "D"), index("5", "D"), body("4 5", "D")) == "5D"


def test_the_pips_decide_when_a_lip_halves_the_indices():
    assert verdict(index("3 8", "S"), index("3 8", "S"), body("8", "S")) == "8S"


@pytest.mark.parametrize("rank", "AK")
def test_an_unknown_index_is_refused_whatever_the_rest_says(rank):
    assert verdict(index(UNKNOWN, "S"), index(rank, "S"), body(rank, "S")) is None
    assert verdict(*[index(f"{rank} {UNKNOWN}", "S")] * 2, body(rank, "S")) is None


def test_pips_confirm_an_oddly_shaped_number_but_not_an_unknown_one():
    assert verdict(*[index(f"2 {UNKNOWN}", "S")] * 2, body("2", "S")) == "2S"
    assert verdict(*[index(UNKNOWN, "S")] * 2, body("2", "S")) is None


def test_a_covered_index_takes_nothing_from_a_court():
    assert verdict(index(NOTHING), index("Q", "S"), body("Q", "S")) == "QS"


def test_pips_alone_name_nothing():
    assert verdict(COVERED, COVERED, body("4", "D")) is None


def test_indices_that_differ_are_refused_whichever_the_pips_support():
    assert verdict(index("6", "S"), index("9", "S"), body("6", "S")) is None


@pytest.mark.parametrize("pips", [body("4", "D"), body("5", "H")])
def test_pips_that_contradict_the_indices_are_refused(pips):
    assert verdict(index("5", "D"), index("5", "D"), pips) is None


def test_a_true_index_on_what_is_not_one_card_is_refused():
    assert verdict(index("K", "S"), COVERED, body(f"K {NOTHING}", "S")) is None


def test_a_letter_outvotes_the_figure():
    assert verdict(index("K", "C"), index("K", "C"), body("J", "C")) == "KC"


def test_the_figure_does_not_choose_between_two_letters():
    assert verdict(index("K Q", "C"), index("K Q", "C"), body("K", "C")) is None


@pytest.mark.parametrize(("figure", "card"), [("J", "JH"), ("Q", "QH"), ("J Q", None), ("K", None)])
def test_only_the_figure_tells_a_valet_from_a_vrouw(figure, card):
    assert verdict(index("V", "H"), index("V", "H"), body(figure, "H")) == card


def test_a_court_needs_a_clear_letter_since_no_pips_confirm_it():
    assert verdict(index("K 4", "C"), index("K 4", "C"), body("K", "C")) is None
    assert verdict(index("K 4", "C"), index("K 4", "C"), body("4", "C")) == "4C"
