// The thirteen spades and the bars, on the grid of faro_hw.game.layout.

import { drawCard, RANKS } from "./card.js";
import { el, fill, set } from "./dom.js";

const GRID = { width: 28, height: 16 };
const row = (ranks, y) => [...ranks].map((rank, column) => [rank, [6 + 4 * column, y]]);
const CARD_POSITIONS = new Map([["7", [2, 9]], ...row("65432A", 5), ...row("89TJQK", 13)]);
const BARS = [
  ["high", "High card", 16, 1],
  ["odd", "Odd", 2, 1],
  ["even", "Even", 2, 15],
];
const OUTCOME_WORDS = { won: "Wins", lost: "Loses", half: "Half", push: "Push" };
const CASE_WORDS = { 3: "Case", 4: "Dead" };

// Returns:
//   element            as wide as its container
//   show(state, outcomes) marks cases and dead ranks from a public state, and lights `outcomes`,
//                      which has the shape of a turn's `bets`, or is null
//   put(node, x, y)    centres a node, such as a stack of checks, on a point of the grid
//   pointAt(event)     the point of the grid, {x, y}, under a click or touch
export function createLayout() {
  const element = el("div", { class: "layout" });
  const spots = new Map();

  function put(node, x, y) {
    const style = { left: `${(100 * x) / GRID.width}%`, top: `${(100 * y) / GRID.height}%` };
    node.classList.add("on-layout");
    element.append(set(node, { style }));
    return node;
  }

  function addSpot(name, kind, face, x, y) {
    const tag = el("span", { class: "tag" });
    const spot = put(el("div", { class: `spot ${kind}`, "data-spot": name }, face, tag), x, y);
    spots.set(name, { spot, tag });
  }

  function mark(name, outcome, status) {
    const { spot, tag } = spots.get(name);
    set(spot, { "data-outcome": outcome, "data-status": status?.toLowerCase() });
    fill(tag, OUTCOME_WORDS[outcome] ?? status);
  }

  function show(state, outcomes) {
    for (const rank of RANKS)
      mark(rank, outcomes?.ranks?.[rank]?.plain, CASE_WORDS[state.cases[rank]]);
    for (const [name] of BARS) mark(name, outcomes?.[name]?.plain);
    for (const name of ["odd", "even"]) spots.get(name).spot.hidden = !state.rules.odd_even;
  }

  function pointAt({ clientX, clientY }) {
    const { left, top, width, height } = element.getBoundingClientRect();
    return {
      x: ((clientX - left) / width) * GRID.width,
      y: ((clientY - top) / height) * GRID.height,
    };
  }

  for (const [rank, [x, y]] of CARD_POSITIONS) {
    addSpot(rank, "spot-card", drawCard(`${rank}S`, { small: true }), x, y);
  }
  for (const [name, words, x, y] of BARS) addSpot(name, "spot-bar", el("span", {}, words), x, y);
  return { element, show, put, pointAt };
}
