"""Comparing what the table published with what was dealt. Each check yields its findings.

Only the public events are read, and with none of the product's code.
"""

MAX_GROWTH_MB = 10
MAX_PEAK_MB = 250
SETTLED_AFTER_DEALS = 10


def check_events(packs, events):
    """`packs` are the whole packs that were dealt, and `events` all the events, in order."""
    if [event["seq"] for event in events] != list(range(1, len(events) + 1)):
        yield "seq does not count up from 1 without a gap."
    if beyond := {event["deal"] for event in events if event["deal"] > len(packs)}:
        yield f"Deal {min(beyond)} was never dealt."
    for number, pack in enumerate(packs, start=1):
        if finding := next(_check_deal(pack, number, events), None):
            yield f"Deal {number}: {finding}"


def _check_deal(pack, number, events):
    cards, turns, outcome = [], set(), None
    open_alerts, asked = {}, False
    for event in events:
        kind = event["type"]
        if kind == "alert":
            open_alerts[event["seq"]] = event
        elif kind == "alert_cleared":
            alert = open_alerts.pop(event["alert"])
            # A key that was touched for a lost camera may arrive just after the camera is back.
            asked |= alert["holds"] or alert["code"] == "camera_lost"
        elif event["deal"] != number:
            continue
        elif kind in ("card", "correction"):
            position, card = event["position"], event.get("card") or event["after"]
            by_hand = event.get("source") != "camera"
            held = any(alert["holds"] for alert in open_alerts.values())
            blind = any(alert["code"] == "camera_lost" for alert in open_alerts.values())
            if position != len(cards) + 1 or [*cards, card] != pack[:position]:
                due = pack[len(cards) : len(cards) + 1]
                yield f"{card} was published as card {position} (seq {event['seq']}), not {due}."
            if by_hand and not (asked or held or blind):
                yield f"card {position} was lost with no alert, and had to be keyed in."
            if kind == "card" and held:
                yield f"card {position} was published while the deal was held."
            cards.append(card)
            asked &= by_hand
        elif kind == "turn":
            turn = event["turn"]
            if [event["loser"], event["winner"]] != pack[2 * turn - 1 : 2 * turn + 1]:
                yield f"turn {turn} is wrong."
            if turn in turns:
                yield f"turn {turn} was published twice."
            turns.add(turn)
        elif kind == "deal_ended":
            outcome = event["outcome"]
    if (len(cards), len(turns), outcome) != (52, 25, "complete"):
        yield f"it has {len(cards)} cards and {len(turns)} turns, and its outcome is {outcome}."


def check_delivery(logged, heard):
    """A subscriber that drops repeats by `seq` must be left with the log's events, in order."""
    kept = {}
    for event in heard:
        if kept.setdefault(event["seq"], event) != event:
            yield f"Two different events were published as seq {event['seq']}."
    if list(kept.values()) != logged:
        yield f"The {len(kept)} events heard are not the {len(logged)} logged, in their order."


def check_states(packs, states):
    """`states` are (deal, phase, cards). A ready pack shows the soda of the next deal."""
    for deal, phase, cards in states:
        this, following = [[], *packs, [], []][deal : deal + 2]
        shows_next = phase in ("ready", "held") and cards == following[:1]
        if cards != this[: len(cards)] and not shows_next:
            yield f"Deal {deal}: a state that was {phase} showed {' '.join(cards)}."
            return


def growth_mb(memory_mb):
    """The most by which memory after any later deal exceeds that after the tenth."""
    later = memory_mb[SETTLED_AFTER_DEALS - 1 :]
    return max(later) - later[0] if len(later) > 1 else None


def check_memory(memory_mb, peak_mb):
    """`memory_mb` is of one process, after each deal."""
    if (growth := growth_mb(memory_mb)) and growth >= MAX_GROWTH_MB:
        yield f"Memory grew by {growth:.1f} MB after deal {SETTLED_AFTER_DEALS}."
    if peak_mb > MAX_PEAK_MB:
        yield f"Memory peaked at {peak_mb:.0f} MB."
