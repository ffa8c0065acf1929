import random
from itertools import pairwise
from math import comb
from xml.etree import ElementTree

import pytest

from faro_common.cards import PACK, RANKS
from faro_hw.audit.stats import distributions
from faro_hw.audit.stats.plots import save_plots
from faro_hw.audit.stats.significance import hypothesis_tests
from faro_hw.audit.stats.tallies import tally
from faro_hw.audit.stored_deal import StoredCorrection
from faro_hw.records.format.facts import Corrected
from tests.audit.shuffles import flagged, honest, packs, riffled, stacked, summary
from tests.support import FOSTER
from tests.table.bench import DEALER, SUPERVISOR


@pytest.fixture
def rng():
    return random.Random(1)


def test_sums_agree_with_the_binomial_far_into_the_tail():
    for heads in (0, 500, 560, 750):
        exact = sum(comb(1000, more) for more in range(heads, 1001)) / 2**1000
        assert distributions.at_least(heads, 1000, (0.5, 0.5)) == pytest.approx(
            exact, rel=1e-9, abs=0
        )


def test_the_distributions_agree_with_real_shuffles(rng):
    dealt = list(packs(rng, honest, 3000))
    in_order = set(pairwise(PACK))
    kept = [len(in_order.intersection(pairwise(cards))) for cards in dealt]
    leads = [
        4 + sum(c[0] == "7" for c in cards[2:51:2]) - sum(c[0] == "7" for c in cards[1:51:2])
        for cards in dealt
    ]
    for seen, exact in (
        (kept, distributions.neighbours_kept(51)),
        (leads, distributions.lead_of_a_rank()),
    ):
        assert sum(exact) == pytest.approx(1)
        assert [seen.count(n) / 3000 for n in range(9)] == pytest.approx(exact[:9], abs=0.025)
    shown = sum("778" in "".join(card[0] for card in cards) for cards in dealt) / 3000
    assert shown == pytest.approx(distributions.run_probability("778"), abs=0.006)


def test_fosters_deal_is_tallied_as_his_tab_reads():
    tallies = tally([summary(1, FOSTER), summary(2, FOSTER[:9], "void")])
    assert tallies.outcomes == {"complete": 1, "void": 1}
    assert tallies.wins.total() == tallies.losses.total() == 25 - tallies.doublets[1]
    assert tallies.losses["T"] == FOSTER[1:51:2].count("T") and not tallies.runs


@pytest.mark.slow
def test_honest_evenings_are_flagged_in_at_most_one_in_a_hundred(rng):
    assert sum(bool(flagged(packs(rng, honest, 12))) for _ in range(400)) <= 4


def test_stacked_packs_are_flagged_within_ten_deals(rng):
    assert all("Doublets" in flagged(packs(rng, stacked, 10)) for _ in range(30))


def test_ten_stacked_packs_are_found_among_many_honest_ones(rng):
    dealt = [*packs(rng, honest, 500), *packs(rng, stacked, 10), *packs(rng, honest, 500)]
    assert flagged(dealt) == ["Most doublets in 10 deals running"]


def test_too_few_riffles_are_flagged(rng):
    assert "Pairs kept from the deal before" in flagged(packs(rng, riffled(3), 10))


@pytest.mark.parametrize("letters", [2, 1], ids=["read with suits", "keyed as ranks"])
def test_one_slug_kept_through_one_shuffle_is_flagged(rng, letters):
    dealt = list(packs(rng, honest, 20))
    slug = dealt[-1][1:19:2][::-1]
    dealt.append(slug + [card for card in honest(rng) if card not in slug])
    found = flagged([card[:letters] for card in cards] for cards in dealt)
    assert found == ["Least likely run kept from the deal before"]


def test_a_rank_that_is_made_to_lose_is_flagged(rng):
    dealt = list(packs(rng, honest, 30))
    for cards in dealt:
        for at in range(2, 51, 2):
            if cards[at] in ("KS", "KH"):
                cards[at - 1], cards[at] = cards[at], cards[at - 1]
    assert flagged(dealt) == ["Most lopsided rank"]


def test_corrections_are_counted_by_who_made_them_and_tested_by_who_dealt(rng):
    def made(reason, operator):
        change = Corrected(position=1, before="A", after=None, operator=0, reason=reason)
        return (StoredCorrection("", change, operator, None),)

    tallies = tally(
        [summary(n, (), "void", DEALER, made("misread", SUPERVISOR)) for n in range(1, 7)]
        + [summary(n, (), "void", SUPERVISOR, made("undo", DEALER)) for n in range(7, 13)]
    )
    counts = {name: (t.corrections, t.undos) for name, t in tallies.operators.items()}
    assert counts == {"Supervisor (badge 2)": (6, 0), "Dealer (badge 1)": (0, 6)}
    (result,) = hypothesis_tests(tallies)
    assert result.p == pytest.approx(2 / comb(12, 6)) and "under Dealer" in result.seen


@pytest.mark.parametrize(("name", "magic"), [("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF")])
def test_plots_are_saved_in_the_format_named_even_with_no_complete_deal(tmp_path, name, magic):
    save_plots(tally([summary(1, (), "void")]), "Deals", tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(magic)


def test_the_svg_escapes_its_text_and_draws_bars_to_scale(tmp_path):
    tallies = tally([summary(1, FOSTER)])
    save_plots(tallies, "<1> & all", tmp_path / "a.svg")
    svg = ElementTree.parse(tmp_path / "a.svg")
    texts = [text.text for text in svg.iterfind("{*}text")]
    assert texts[0] == "<1> & all" and texts.count("nothing to show") == 3
    # The last orange bars are the losses, from the ace to the king.
    heights = [float(bar.get("height")) for bar in svg.iterfind("{*}rect[@fill='#e69f00']")][-13:]
    losses = [tallies.losses[rank] for rank in RANKS]
    assert [h / max(heights) for h in heights] == pytest.approx(
        [n / max(losses) for n in losses], abs=0.001
    )
