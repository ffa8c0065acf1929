// The case keep: a wire of four beads for each rank, with its tab and its chances.

import { RANKS, rankText, spoken } from "../common/card.js";
import { CARDS_OF_A_RANK } from "../common/deal.js";
import { el, fill, set } from "../common/dom.js";

const BEAD_MARKS = { soda: "•", lost: "0", won: "1", doublet: "X", hock: "–" };
const STATUSES = { 3: "case", 4: "dead" };

export function createKeep() {
  const wires = RANKS.map(createWire);
  const legend = el(
    "div",
    { class: "wire legend" },
    el("span", { class: "rank" }),
    el("span", { class: "rod" }, el("span", {}, "In box"), el("span", {}, "Out")),
    el("span", { class: "tab" }, "Tab"),
    el("span", { class: "chance" }, "To win"),
    el("span", { class: "chance" }, "Edge"),
  );
  const attributes = { class: "keep", "aria-label": "Case keep" };
  const element = el(
    "section",
    attributes,
    legend,
    wires.map((wire) => wire.element),
  );

  function show(state) {
    set(element, {
      "data-chances": state.rules.show_odds && state.cards.length > 0 && !state.outcome,
    });
    for (const wire of wires) wire.show(state);
  }

  return { element, show };
}

// The beads stay in the page and only their attributes change, so that they slide.
function createWire(rank) {
  const beads = Array.from({ length: CARDS_OF_A_RANK }, (_, place) =>
    el("i", { class: "bead", style: { "--place": CARDS_OF_A_RANK - 1 - place } }),
  );
  const rod = el("span", { class: "rod", role: "img" }, beads);
  const word = el("small");
  const [tab, win, edge] = ["tab", "chance win", "chance edge"].map((c) =>
    el("span", { class: c }),
  );
  const head = el("span", { class: "rank" }, rankText(rank), word);
  const element = el("div", { class: "wire", "data-rank": rank }, head, rod, tab, win, edge);

  function show({ beads: allBeads, tab: marks, chances }) {
    const out = allBeads[rank];
    beads.forEach((bead, place) => {
      fill(set(bead, { "data-out": out[place] }), BEAD_MARKS[out[place]]);
    });
    set(rod, { "aria-label": `${spoken(rank)}: ${out.length} of ${CARDS_OF_A_RANK} out` });
    set(element, { "data-status": STATUSES[out.length] });
    fill(word, STATUSES[out.length]);
    fill(tab, marks[rank]);
    const chance = out.length < CARDS_OF_A_RANK && chances?.ranks[rank];
    fill(win, chance && percent(chance.win, 1));
    // No bet can be made once a loser shows, so there is no edge to quote.
    fill(edge, chance && !chances.loser_showing && percent(chance.edge, 2));
  }

  return { element, show };
}

function percent(fraction, decimals) {
  const [above, below = 1] = fraction.split("/");
  return `${((100 * above) / below).toFixed(decimals)}%`;
}
