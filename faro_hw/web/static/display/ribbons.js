// The message lines between the layout and the case keep.

import { cardLabel, rankText } from "../common/card.js";
import { counted, OUTCOMES, PACK_SIZE } from "../common/deal.js";
import { el, fill, refill } from "../common/dom.js";
import { showing } from "./words.js";

const MAX_MISSING_SHOWN = 6;
const CALLS = { call: "Call the turn", cat_hop: "Cat-hop", colour: "Call by colour" };
const HIGH_CARD = { won: "wins", lost: "loses", half: "loses half", push: "is a push" };
const STOPPED = {
  paused: "Play is paused.",
  setup: "The table is being set up. No cards count.",
  closed: "The table is closed.",
};

export function createRibbons() {
  const [news, occasion, corrected, warnings] = [0, 1, 2, 3].map(() => el("div"));
  const attributes = { class: "ribbons", "aria-live": "polite" };
  const element = el("section", attributes, news, occasion, corrected, warnings);

  // These flash when they are drawn, so they must not be drawn for every card.
  const showCorrections = refill(corrected, (all) => all.length > 0 && correction(all));
  const showWarnings = refill(warnings, (alerts) =>
    alerts.map((alert) => ribbon("warning", "Notice", alert.message)),
  );

  function show(state, checkpoint) {
    const special = state.outcome ? ending(state, checkpoint) : state.last_three && call(state);
    const words = newsOf(state);
    fill(news, words && ribbon("news", null, words));
    fill(occasion, special);
    showCorrections(state.corrections);
    showWarnings(state.alerts.filter((alert) => !alert.holds));
  }

  return { element, show };
}

function ribbon(kind, title, ...parts) {
  const spans = parts.filter(Boolean).map((part) => [" ", el("span", {}, part)]);
  return el("p", { class: `ribbon ${kind}` }, title && el("b", {}, title), spans);
}

const labels = (cards) => cards.map((card) => [" ", cardLabel(card)]);

function newsOf(state) {
  const { soda, loser, turn } = showing(state);
  if (state.phase in STOPPED) return STOPPED[state.phase];
  if (state.ranks_wanted) return `${counted(state.ranks_wanted, "card")} pulled, not yet named.`;
  if (state.phase === "held" || (state.outcome && state.outcome !== "complete")) return null;
  if (turn) return turnNews(turn);
  if (loser) return [cardLabel(loser), " is the loser. The winner is next."];
  if (soda) return [cardLabel(soda), " is the soda, and settles nothing."];
  return state.phase === "dealing" ? "Waiting for the soda." : "Waiting for a fresh pack.";
}

function turnNews({ loser, winner, doublet, bets }) {
  const ranks = doublet
    ? ["Doublet: the bank takes half on ", cardLabel(loser[0]), "."]
    : [cardLabel(loser[0]), " loses, ", cardLabel(winner[0]), " wins."];
  const high = ` High card ${HIGH_CARD[bets.high.plain]}.`;
  const order = bets.call?.loser && [bets.call.loser, bets.call.winner];
  const called = order?.map((part) => (part.length === 1 ? rankText(part) : part));
  return [ranks, high, called && ` The winning call begins ${called.join(", ")}.`];
}

function call({ last_three: ranks, call: offer }) {
  const left = ["Last three:", labels(ranks)];
  if (!offer) return ribbon("call", "Last turn", left, "No call on three alike");
  return ribbon("call", CALLS[offer.kind], left, `Pays ${offer.odds} to 1`);
}

function ending({ deal, outcome, cards, missing }, checkpoint) {
  const unseen =
    missing.length > MAX_MISSING_SHOWN
      ? `${counted(missing.length, "card")} not seen`
      : missing.length > 0 && ["Not seen:", labels(missing)];
  return ribbon(
    `ending ${outcome}`,
    `Deal ${deal} ${OUTCOMES[outcome]}`,
    cards.length === PACK_SIZE && ["Hock ", cardLabel(cards.at(-1))],
    unseen,
    checkpoint && drawCheckpoint(checkpoint),
  );
}

function drawCheckpoint({ fingerprint, record }) {
  const code = el("code", { class: "fingerprint" }, fingerprint);
  return [el("small", {}, `Log fingerprint at record ${record} `), code];
}

function correction(all) {
  const { position, before, after, reason } = all.at(-1);
  const change =
    before && after
      ? [cardLabel(before), " is now ", cardLabel(after)]
      : [cardLabel(before ?? after), before ? " taken out" : " put in"];
  return ribbon(
    "correction",
    "Corrected",
    [`${placeOf(position)}: `, change, ` (${reason.replaceAll("_", " ")})`],
    all.length > 1 && `${all.length} corrections in this deal`,
  );
}

function placeOf(position) {
  if (position === 1) return "Soda";
  if (position === PACK_SIZE) return "Hock";
  return `Turn ${Math.floor(position / 2)}, ${position % 2 ? "winner" : "loser"}`;
}
