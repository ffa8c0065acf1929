// Thirteen rank keys and an optional suit, by touch or from a keyboard.
// The keys are built once, since a key that is replaced under a finger loses the touch.

import { drawSuit, RANKS, rankText, spoken } from "../../common/card.js";
import { CARDS_OF_A_RANK } from "../../common/deal.js";
import { el, fill, set } from "../../common/dom.js";
import { button } from "./controls.js";

const SUITS = [..."SHDC"];
// "1" does nothing, so that typing "10" gives one ten.
const RANK_OF_KEY = new Map([...RANKS.map((rank) => [rank, rank]), ["0", "T"]]);
const keyboards = new WeakMap();

// The keyboard works the keypad that is in front: the top dialog's, or else the page's.
document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.closest("input")) return;
  const front = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document;
  const keypad = front.querySelector(".keypad");
  if (keypad && keyboards.get(keypad)(event.key.toUpperCase())) event.preventDefault();
});

// Returns the element, and showBeads(beads), which makes the keys a case keep.
export function createKeypad(onCard, onUndo, shortcuts = {}) {
  let suit = "";
  function chooseSuit(wanted) {
    suit = wanted === suit ? "" : wanted;
    suitKeys.forEach((key, index) => set(key, { "aria-pressed": String(SUITS[index] === suit) }));
  }

  function press(rank) {
    const card = rank + suit;
    chooseSuit("");
    onCard(card);
  }

  const wires = new Map(RANKS.map((rank) => [rank, el("span", { class: "wire" })]));
  const rankKeys = RANKS.map((rank) => {
    const attributes = { class: "key", "data-rank": rank, "aria-label": spoken(rank) };
    return button([rankText(rank), wires.get(rank)], () => press(rank), attributes);
  });
  const suitKeys = SUITS.map((one) =>
    button(drawSuit(one), () => chooseSuit(one), { "data-suit": one, "aria-pressed": "false" }),
  );
  const element = el(
    "div",
    // A touched key takes no focus, or a space typed after it would press it again.
    { class: "keypad", onmousedown: (event) => event.preventDefault() },
    el("span", { class: "hint" }, "Suit first, if wanted"),
    suitKeys,
    rankKeys,
    onUndo && button("Undo", onUndo, { class: "undo" }),
  );

  keyboards.set(element, (key) => {
    if (RANK_OF_KEY.has(key)) press(RANK_OF_KEY.get(key));
    else if (SUITS.includes(key)) chooseSuit(key);
    else if (key === "BACKSPACE" && suit) chooseSuit("");
    else if (key === "BACKSPACE" && onUndo) onUndo();
    else if (key in shortcuts) shortcuts[key]();
    else return false;
    return true;
  });

  function showBeads(beads) {
    RANKS.forEach((rank, index) => {
      const bead = (_, place) => el("i", { "data-bead": beads[rank][place] });
      fill(wires.get(rank), Array.from({ length: CARDS_OF_A_RANK }, bead));
      set(rankKeys[index], { "data-out": beads[rank].length });
    });
  }

  return { element, showBeads };
}
