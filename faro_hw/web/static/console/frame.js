// What surrounds every view: the heading, the tabs, the alerts and the stream that feeds them.

import { el, fill, set } from "../common/dom.js";
import { follow } from "../common/stream.js";
import { createAlerts } from "./alerts.js";
import { address, post } from "./api.js";
import { createBets } from "./bets.js";
import { see } from "./commands.js";
import { createDealing } from "./dealing.js";
import { createPastDeals, createTurns } from "./history.js";
import { createHouse } from "./house.js";
import { createSetup } from "./setup.js";
import { button, tell } from "./widgets.js";
import { PHASES } from "./words.js";

const TURNS = 25;

// A view has an element, and may have show(values), enter() and leave().
const VIEWS = {
  deal: ["Deal", createDealing],
  bets: ["Bets", createBets],
  turns: ["Turns", createTurns],
  past: ["Past", createPastDeals],
  setup: ["Set-up", createSetup],
  table: ["Table", createHouse],
};

export function openFrame(tableName, operator, onSessionChange) {
  const alerts = createAlerts(operator);
  const views = new Map();
  const tabs = Object.entries(VIEWS).map(([name, [label]]) => el("a", { href: `#${name}` }, label));
  const standing = el("div", { class: "standing" });
  const stage = el("div", { class: "stage" });
  const lost = el(
    "div",
    { class: "warning lost", role: "alert", hidden: true },
    "No connection to the table. What you see may be out of date.",
  );
  const upkeep = el("div", { class: "warning", role: "status", hidden: true });
  let values = null;
  let warning = null;
  let view = null;

  function draw() {
    fill(standing, drawStanding(tableName, values.shown));
    alerts.show(values);
    view.show?.({ ...values, warning });
  }

  function turnTo() {
    if (!values) return;
    const name = Object.hasOwn(VIEWS, location.hash.slice(1)) ? location.hash.slice(1) : "deal";
    if (!views.has(name)) views.set(name, VIEWS[name][1](operator, values.placements));
    for (const tab of tabs) set(tab, { "aria-current": tab.hash === `#${name}` && "page" });
    view?.leave?.();
    view = views.get(name);
    fill(stage, view.element);
    view.enter?.();
    draw();
  }

  const stop = follow(address("stream"), (heard, live) => {
    lost.hidden = live;
    stage.classList.toggle("stale", !live);
    if (!heard.size) return;
    const wasHeld = values?.shown.phase === "held";
    values = Object.fromEntries(heard);
    see(values.table.revision);
    if (view) draw();
    else turnTo();
    if (!wasHeld && values.shown.phase === "held") scrollTo(0, 0);
  });

  function warn(words = null) {
    if (words === warning) return;
    warning = words;
    set(fill(upkeep, warning), { hidden: !warning });
    if (view) draw();
  }

  function close() {
    stop();
    view?.leave?.();
    removeEventListener("hashchange", turnTo);
  }

  addEventListener("hashchange", turnTo);
  const signOut = () => post("sign-out").then(onSessionChange, (refusal) => tell(refusal.message));
  const who = el(
    "div",
    { class: "who" },
    el("bdi", {}, operator.name),
    button("Sign out", signOut),
  );
  const top = el("header", { class: "top" }, standing, who, el("nav", {}, tabs));
  const foot = el("footer", {}, alerts.passing, upkeep, lost);
  return {
    element: [top, el("main", { class: "room" }, alerts.holding, stage), foot],
    warn,
    close,
  };
}

function drawStanding(tableName, { phase, deal, cards, betting_open: bettingOpen }) {
  const turn = Math.min(Math.floor(cards.length / 2), TURNS);
  const between = ["idle", "ready"].includes(phase) || deal === 0;
  const betting = phase === "dealing" && (bettingOpen ? "Bets open" : "No more bets");
  return [
    el(
      "b",
      { class: "phase", "data-phase": phase, "data-betting": bettingOpen },
      betting || PHASES[phase],
    ),
    el("span", {}, between ? `Table ${tableName}` : `Deal ${deal}, turn ${turn}`),
  ];
}
