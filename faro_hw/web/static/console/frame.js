// What surrounds every view: the heading, the tabs, the alerts and the stream that feeds them.

import { turnOf } from "../common/deal.js";
import { el, fill, set } from "../common/dom.js";
import { follow } from "../common/stream.js";
import { createAlerts } from "./alerts.js";
import { noteRevision } from "./api/command_queue.js";
import { address, post } from "./api/requests.js";
import { joinValues } from "./api/values.js";
import { createDealerNotice } from "./dealer.js";
import { createBets } from "./views/bets.js";
import { createDealing } from "./views/dealing.js";
import { createPastDeals, createTurns } from "./views/history.js";
import { createSetup } from "./views/setup.js";
import { createTableView } from "./views/table.js";
import { button, toastRefusal } from "./widgets/controls.js";
import { PHASES } from "./words.js";

// A view has an element, and may have show(values), enter() and leave().
const VIEWS = {
  deal: ["Deal", createDealing],
  bets: ["Bets", createBets],
  turns: ["Turns", createTurns],
  past: ["Past", createPastDeals],
  setup: ["Set-up", createSetup],
  table: ["Table", createTableView],
};

export function openFrame(tableName, operator, onSessionChange) {
  const alerts = createAlerts(operator);
  const dealer = createDealerNotice(operator);
  const views = new Map();
  const tabs = Object.entries(VIEWS).map(([name, [label]]) => el("a", { href: `#${name}` }, label));
  const status = el("div", { class: "status" });
  const stage = el("div", { class: "stage" });
  const lost = el(
    "div",
    { class: "warning lost", role: "alert", hidden: true },
    "No connection to the table. What you see may be out of date.",
  );
  const maintenance = el("div", { class: "warning", role: "status", hidden: true });
  let values = null;
  let warning = null;
  let view = null;

  function draw() {
    fill(status, drawStatus(tableName, values.shown));
    alerts.show(values);
    dealer.show(values.evening.dealer);
    view.show?.({ ...values, warning });
  }

  function showView() {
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

  const stop = follow(address("stream"), (received, live) => {
    lost.hidden = live;
    stage.classList.toggle("stale", !live);
    if (!received.size) return;
    const wasHeld = values?.shown.phase === "held";
    values = joinValues(received);
    noteRevision(values.table.revision);
    if (view) draw();
    else showView();
    if (!wasHeld && values.shown.phase === "held") scrollTo(0, 0);
  });

  function warn(words = null) {
    if (words === warning) return;
    warning = words;
    set(fill(maintenance, warning), { hidden: !warning });
    if (view) draw();
  }

  function close() {
    stop();
    view?.leave?.();
    removeEventListener("hashchange", showView);
  }

  addEventListener("hashchange", showView);
  const signOut = () => post("sign-out").then(onSessionChange, toastRefusal);
  const who = el(
    "div",
    { class: "who" },
    el("bdi", {}, operator.name),
    button("Sign out", signOut),
  );
  const top = el("header", { class: "top" }, status, who, el("nav", {}, tabs));
  const foot = el("footer", {}, dealer.element, alerts.warnings, maintenance, lost);
  return {
    element: [top, el("main", { class: "room" }, alerts.holding, stage), foot],
    warn,
    close,
  };
}

function drawStatus(tableName, { phase, deal, cards, betting_open: bettingOpen }) {
  const between = ["idle", "ready"].includes(phase) || deal === 0;
  const betting = phase === "dealing" && (bettingOpen ? "Bets open" : "No more bets");
  return [
    el(
      "b",
      { class: "phase", "data-phase": phase, "data-betting": bettingOpen },
      betting || PHASES[phase],
    ),
    el("span", {}, between ? `Table ${tableName}` : `Deal ${deal}, turn ${turnOf(cards)}`),
  ];
}
