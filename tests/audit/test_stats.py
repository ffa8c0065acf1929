import random
from itertools import pairwise
from math import comb

import pytest

from faro_common.cards import PACK
from faro_hw.audit.deals import StoredCorrection
from faro_hw.audit.stats import distributions
from faro_hw.audit.stats.significance import findings
from faro_hw.audit.stats.tallies import tally
from faro_hw.records.format.facts import Corrected
from tests.audit.shuffles import flagged, honest, packs, riffled, stacked, summary
from tests.support import FOSTER
from tests.table.bench import DEALER, SUPERVISOR


@pytest.fixture
def chance():
    return random.Random(1)


def test_sums_agree_with_the_binomial_far_into_the_tail():
    for heads in (0, 500, 560, 750):
        exact = sum(comb(1000, more) for more in range(heads, 1001)) / 2**1000
        assert distributions.at_least(heads, 1000, (0.5, 0.5)) == pytest.approx(
            exact, rel=1e-9, abs=0
        )


def test_the_distributions_agree_with_real_shuffles(chance):
    dealt = list(packs(chance, honest, 3000))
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
    assert shown == pytest.approx(distributions.run_shows("778"), abs=0.006)


def test_fosters_deal_is_tallied_as_his_tab_reads():
    tallies = tally([summary(1, FOSTER), summary(2, FOSTER[:9], "void")])
    assert tallies.outcomes == {"complete": 1, "void": 1}
    assert tallies.wins.total() == tallies.losses.total() == 25 - tallies.doublets[1]
    assert tallies.losses["T"] == FOSTER[1:51:2].count("T") and not tallies.runs


def test_honest_evenings_are_flagged_in_at_most_one_in_a_hundred(chance):
    assert sum(bool(flagged(packs(chance, honest, 12))) for _ in range(400)) <= 4


def test_stacked_packs_are_flagged_within_ten_deals(chance):
    assert all("Doublets" in flagged(packs(chance, stacked, 10)) for _ in range(30))


def test_ten_stacked_packs_are_found_among_many_honest_ones(chance):
    dealt = [*packs(chance, honest, 500), *packs(chance, stacked, 10), *packs(chance, honest, 500)]
    assert flagged(dealt) == ["Most doublets in 10 deals running"]


def test_too_few_riffles_are_flagged(chance):
    assert "Pairs kept from the deal before" in flagged(packs(chance, riffled(3), 10))


@pytest.mark.parametrize("letters", [2, 1], ids=["read with suits", "keyed as ranks"])
def test_one_slug_kept_through_one_shuffle_is_flagged(chance, letters):
    dealt = list(packs(chance, honest, 20))
    slug = dealt[-1][1:19:2][::-1]
    dealt.append(slug + [card for card in honest(chance) if card not in slug])
    found = flagged([card[:letters] for card in cards] for cards in dealt)
    assert found == ["Least likely run kept from the deal before"]


def test_a_rank_that_is_made_to_lose_is_flagged(chance):
    dealt = list(packs(chance, honest, 30))
    for cards in dealt:
        for at in range(2, 51, 2):
            if cards[at] in ("KS", "KH"):
                cards[at - 1], cards[at] = cards[at], cards[at - 1]
    assert flagged(dealt) == ["Most lopsided rank"]


def test_corrections_are_counted_by_who_made_them_and_tested_by_who_dealt(chance):
    def made(reason, operator):
        change = Corrected(position=1, before="A", after=None, operator=0, reason=reason)
        return (StoredCorrection("", change, operator, None),)

    tallies = tally(
        [summary(n, (), "void", DEALER, made("misread", SUPERVISOR)) for n in range(1, 7)]
        + [summary(n, (), "void", SUPERVISOR, made("undo", DEALER)) for n in range(7, 13)]
    )
    counts = {name: (t.corrections, t.undos) for name, t in tallies.operators.items()}
    assert counts == {"Supervisor (badge 2)": (6, 0), "Dealer (badge 1)": (0, 6)}
    (finding,) = findings(tallies)
    assert finding.p == pytest.approx(2 / comb(12, 6)) and "under Dealer" in finding.seen
