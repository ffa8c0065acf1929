// The dealer's main view: the turn, the keys, and what to take and pay.

import { cardLabel, drawCard } from "../../common/card.js";
import { OUTCOMES, PACK_SIZE, turnOf } from "../../common/deal.js";
import { el, fill, refill, whenChanged } from "../../common/dom.js";
import { act, setMode, voidDeal } from "../api/actions.js";
import { watchWaiting } from "../api/command_queue.js";
import { button, row } from "../widgets/controls.js";
import { createKeypad } from "../widgets/keypad.js";
import { showLatestPayouts } from "../widgets/payouts.js";
import { capital, placeInDeal } from "../words.js";
import { resumeButton } from "./bank.js";

const RECENT_CARDS = 13;

export function createDealing(operator) {
  let dealing = false;
  let latest;
  const newDeal = () => act({ do: "new_deal" });
  const keypad = createKeypad(
    (card) => act({ do: "key", card }),
    () => act({ do: "undo" }),
    // One stray letter must not end a deal.
    { N: () => dealing || newDeal() },
  );
  const faces = el("div", { class: "faces" });
  const next = el("p", { class: "next", role: "status" });
  const counted = el("span", { class: "counted" });
  const waiting = el("span", { class: "unconfirmed" });
  const controls = row();
  const payouts = el("div", { class: "due" });
  watchWaiting((actions) =>
    fill(
      waiting,
      actions.filter(({ card }) => card).map(({ card }) => cardLabel(card)),
    ),
  );

  const showCards = whenChanged((cards, beads) => {
    fill(faces, drawFaces(cards));
    fill(counted, cards.slice(-RECENT_CARDS).map(cardLabel));
    keypad.showBeads(beads);
  });

  const showControls = refill(controls, (mode) => {
    if (mode !== "open") return resumeButton(operator, () => latest);
    if (!dealing) return button("New deal", newDeal, { class: "primary" });
    return [
      button("Pause", () => setMode("paused")),
      button("End deal", () => act({ do: "end_deal" })),
      button("Void", () => voidDeal(operator), { class: "danger" }),
    ];
  });

  const showPayouts = showLatestPayouts(payouts);

  function show(values) {
    const { table, shown, book, due } = (latest = values);
    dealing = table.dealing;
    showCards(shown.cards, shown.beads);
    showControls(table.mode, dealing);
    showPayouts(book, due, shown.turn);
    fill(next, whatNext(table, shown));
    keypad.element.classList.toggle("dimmed", table.by_camera || table.mode !== "open");
  }

  const turn = el("div", { class: "turn" }, faces, next);
  const strip = el(
    "div",
    { class: "strip recent", "aria-label": "The latest cards" },
    el("span", {}, counted, waiting),
  );
  const keys = el("div", { class: "keys" }, strip, keypad.element, controls);
  return { element: el("div", { class: "dealing" }, turn, keys, payouts), show };
}

function drawFaces(cards) {
  const face = (role, card = null) =>
    el("figure", { "data-role": role.toLowerCase() }, drawCard(card), el("figcaption", {}, role));
  if (cards.length <= 1) return face("Soda", cards[0]);
  const loser = 2 * turnOf(cards) - 1;
  const hock = cards.length === PACK_SIZE && face("Hock", cards.at(-1));
  return [face("Loser", cards[loser]), face("Winner", cards[loser + 1]), hock];
}

function whatNext(table, shown) {
  const byCamera = table.by_camera;
  if (shown.phase === "held") return "Answer the alert to go on.";
  if (table.mode === "paused") return "Paused. Leave the pack as it is.";
  if (table.mode === "setup") return "No deal is made during set-up.";
  if (table.mode === "closed") return "The table is closed.";
  if (shown.phase === "ready" && table.soda_in_doubt)
    return "The camera may have missed the soda. Touch New deal, and say which card it is.";
  if (shown.phase === "ready") return "Pull the soda to start the deal.";
  if (!table.dealing) {
    const missing = shown.outcome === "short" && [
      "Never seen: ",
      shown.missing.slice(0, 4).map(cardLabel),
      ". ",
    ];
    const byHand = shown.outcome ? "Touch New deal for the next." : "Key the soda to start a deal.";
    const start = byCamera ? "Load a pack." : byHand;
    return [shown.outcome && `${capital(OUTCOMES[shown.outcome])}. `, missing, start];
  }
  const place = placeInDeal(shown.cards.length + 1);
  const call = shown.call && shown.betting_open && `Call the turn, ${shown.call.odds} to 1. `;
  const pulled = shown.ranks_wanted > 0 && "A card was pulled. ";
  return [call, pulled, byCamera ? `Next: ${place}.` : `Key ${place}.`];
}
