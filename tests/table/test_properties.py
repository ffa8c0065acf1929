"""Seeded evenings of anything at all, and of honest dealing through every kind of trouble."""

import random
from contextlib import suppress
from decimal import Decimal

import pytest

from faro_common.cards import PACK, RANKS
from faro_common.errors import InputError
from faro_hw.game.book.requests import Buy, Join, Place
from faro_hw.game.deal import first_repeat
from faro_hw.records.format import commands
from faro_hw.records.format.values import REMEDIES
from tests.table.bench import EMPTY, SUPERVISOR, UNKNOWN, Bench, shuffled
from vision.sightings import Transition

PARTS = [(), ("camera",), ("box",), ("camera", "box")]
REPORTS = ["slit_entered", "pushed_back", "lid_opened", "emptied", "booted", "overflow"]


def any_command(rng, state):
    card = rng.choice(rng.choice([PACK, RANKS]))
    remedies = [remedy for alert in state.alerts for remedy in REMEDIES[alert.code]]
    if remedies and rng.random() < 0.7:
        return commands.Resolve(remedy=rng.choice(remedies), cards=(card,))
    change = rng.choice(["replace", "insert", "remove"])
    position = rng.randint(1, min(len(state.counted) + 1, 52))
    request = rng.choice([Join("P"), Buy("P", Decimal(50)), Place("P", card[0], Decimal(5))])
    return rng.choice(
        [
            *[commands.Key(card=card)] * 8,
            *[commands.UseBook(request=request)] * 4,
            *[commands.SetMode(mode="open")] * 4,
            commands.SetMode(mode=rng.choice(["paused", "setup", "closed"])),
            commands.Correct(change=change, position=position, card=card, reason="other"),
            commands.Undo(),
            rng.choice([commands.NewDeal(), commands.EndDeal(), commands.Void(reason="other")]),
        ]
    )


def do_anything(rng, bench):
    unseen = [card for card in PACK if card not in bench.state.cards] or PACK
    face = rng.choice([*[rng.choice(unseen)] * 12, rng.choice(PACK), UNKNOWN, EMPTY])
    deeds = [lambda: bench.do(any_command(rng, bench.state), SUPERVISOR)] * 12
    deeds += [lambda: bench.pull(face)] * 8 + [lambda: bench.advance(rng.choice([0.1, 3, 11]))]
    if "camera" in bench.state.present:
        deeds += [lambda: bench.cover(face), lambda: bench.show(face), bench.stir]
        deeds += [lambda: bench.show(face, rng.choice(list(Transition)))]
        deeds += [lambda: bench.unusable(rng.choice([None, None, "It is dark."]))]
    if "box" in bench.parts:
        deeds += [lambda: bench.feel(rng.choice(REPORTS))]
        deeds += [lambda: bench.feel_pull(rng.choice(["one", "two"]))]
    for part in bench.parts:
        deeds += [lambda part=part: bench.presence(part, rng.random() < 0.8)]
    with suppress(InputError):
        rng.choice(deeds)()


def cards_by_events(events):
    """Follows the deal as an outside program would, and checks each event as it comes."""
    cards, holding, dealing = [], set(), False
    for event in events:
        match event["type"]:
            case "deal_started":
                assert not dealing and not holding
                cards, dealing = [], True
            case "card":
                assert dealing and not holding and event["position"] == len(cards) + 1
                cards.append(event["card"])
            case "turn":
                assert not holding
                assert [event["loser"], event["winner"]] == cards[2 * event["turn"] - 1 :][:2]
            case "correction":
                place = slice(event["position"] - 1, event["position"] - (not event["before"]))
                cards[place] = [event["after"]] if event["after"] else []
                dealing = dealing or event["reason"] == "undo"
            case "alert" if event["holds"]:
                holding.add(event["seq"])
            case "alert_cleared":
                holding.discard(event["alert"])
            case "deal_ended":
                assert not holding and (dealing or event["revised"])
                dealing = False
    return cards


@pytest.mark.parametrize("seed", range(12))
def test_whatever_happens_the_events_keep_the_contract_and_the_log_gives_the_state(tmp_path, seed):
    rng = random.Random(seed)
    with Bench(tmp_path, parts=PARTS[seed % 4]) as bench:
        for _ in range(300):
            do_anything(rng, bench)
            assert first_repeat(bench.public.cards) is None
            if rng.random() < 0.02:
                assert bench.log.resume() == bench.state
                bench.restart()
        events = bench.events
        assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
        if bench.state.dealing or bench.state.outcome:
            assert tuple(cards_by_events(events)) == bench.state.cards


def pull_with_trouble(rng, bench, card):
    trouble = rng.choice(["covered", "restart", "camera", "box", "unread", *[None] * 12])
    has_box = "box" in bench.parts
    if trouble == "covered":
        bench.stir()
        if "box" in bench.state.present:
            bench.feel_pull()
        if rng.random() < 0.5:
            bench.cover(card)
        return
    if trouble == "restart":
        bench.restart()
    elif trouble == "camera" or (trouble == "box" and has_box):
        bench.presence(trouble, trouble not in bench.state.present)
    if bench.state.stirred:
        if "box" in bench.state.present:
            bench.feel_pull()
        bench.cover(card)
    else:
        bench.pull(UNKNOWN if trouble == "unread" else card)


@pytest.mark.parametrize("seed", range(40))
def test_no_card_is_ever_counted_out_of_its_place(tmp_path, seed):
    rng, pack = random.Random(seed), shuffled(seed)
    with Bench(tmp_path, parts=PARTS[1 + seed % 2 * 2]) as bench:
        bench.deal(pack[:2])
        for card in pack[2:]:
            pull_with_trouble(rng, bench, card)
            assert list(bench.state.cards) == pack[: len(bench.state.cards)]
            if bench.state.held:
                break
        assert bench.state.alerts or len(bench.state.cards) >= 50
