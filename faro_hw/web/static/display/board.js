// One table, drawn from its latest state alone.

import { drawCard } from "../common/card.js";
import { el, fill, refill, set, whenChanged } from "../common/dom.js";
import { createLayout } from "../common/layout.js";
import { createKeep } from "./keep.js";
import { createRibbons } from "./ribbons.js";
import { LOST_LINKS, progress, showing, status } from "./words.js";

export function createBoard() {
  const name = el("span", { class: "table-name" });
  const counters = el("p", { class: "progress" });
  const plaque = el("p", { class: "plaque", role: "status" });
  const [loser, winner] = [createStand("loser"), createStand("winner")];
  const layout = createLayout();
  const [hold, curtain] = [createSign("hold"), createSign("curtain")];
  const [ribbons, keep] = [createRibbons(), createKeep()];
  const rules = el("footer", { class: "rules" });
  const stands = el("div", { class: "stands" }, loser.element, winner.element);
  const spread = el("div", { class: "spread" }, layout.element, hold.element);
  const felt = el("section", { class: "felt" }, stands, spread);
  const game = el("div", { class: "game" }, felt, ribbons.element, keep.element, rules);
  const rail = el("header", { class: "rail" }, el("h1", {}, "Faro", name), counters, plaque);
  const element = el("main", { class: "board" }, rail, game, curtain.element);

  const showRules = refill(rules, (title, lines) => {
    const items = lines.map((line) => [" ", el("span", {}, line)]);
    return [el("b", {}, `House rules: ${title}`), items];
  });

  function drawGame({ state, checkpoint }) {
    const cards = showing(state);
    fill(
      counters,
      progress(state).map((words) => [el("span", {}, words), " "]),
    );
    loser.show("Loser", cards.loser, cards.turn?.doublet ? "half" : "lost");
    if (cards.soda) winner.show("Soda", cards.soda, "push");
    else winner.show("Winner", cards.winner, cards.turn?.doublet ? "half" : "won");
    layout.show(state, cards.turn?.bets);
    const holding = state.alerts.filter((alert) => alert.holds).map((alert) => alert.message);
    set(spread, { "data-held": holding.length > 0 });
    hold.show(holding.length > 0 && "Deal held", holding, "Leave every bet where it lies.");
    ribbons.show(state, checkpoint);
    keep.show(state);
    showRules(state.rules.name, state.rule_lines);
  }

  function drawStatus(table) {
    const [kind, words] = status(table);
    const [cause, advice] = LOST_LINKS[table.link] ?? [];
    document.title = `Faro ${table.name}: ${words}`;
    set(element, { "data-status": kind, "data-link": table.link, "data-seq": table.state?.seq });
    fill(name, table.name);
    if (plaque.textContent !== words) fill(set(plaque, { "data-status": kind }), words);
    game.hidden = counters.hidden = !table.state;
    const warning = table.state ? " Do not bet on what this screen shows." : "";
    curtain.show(cause && "Not live", [cause], advice + warning);
  }

  function show(table) {
    try {
      if (table.state) drawGame(table);
      drawStatus(table);
    } catch (error) {
      // Half of a new state over half of an old one must not pass for live.
      console.error(error);
      drawStatus({ name: table.name, link: "garbled", state: null });
    }
  }

  return { element, show };
}

// A large card under its title. It is dealt in afresh only when it changes.
function createStand(role) {
  const element = el("figure", { class: `stand ${role}` });
  const show = whenChanged((title, card, outcome) => {
    set(element, { "data-outcome": card ? outcome : null });
    fill(element, el("figcaption", {}, title), drawCard(card ?? null));
  });
  return { element, show };
}

// A large notice, shown while it has a title.
function createSign(kind) {
  const element = el("div", { class: `sign ${kind}`, role: "alert", hidden: true });
  const show = whenChanged((title, causes, advice) => {
    element.hidden = !title;
    const lines = causes.map((cause) => el("p", { class: "cause" }, cause));
    fill(element, title && [el("h2", {}, title), lines, el("p", { class: "advice" }, advice)]);
  });
  return { element, show };
}
