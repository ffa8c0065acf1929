// Every table on the broker, those that need someone first.

import { drawCard, RANKS, rankText } from "../common/card.js";
import { el, fill, set, whenChanged } from "../common/dom.js";
import { LOST_LINKS, progress, showing, status } from "./words.js";

const ALL_WELL = 3;

export function createPit() {
  const plaque = el("p", { class: "plaque", role: "status" });
  const floor = el("div", { class: "floor" });
  const title = el("h1", {}, "Faro", el("span", { class: "table-name" }, "the pit"));
  const element = el(
    "main",
    { class: "pit" },
    el("header", { class: "rail" }, title, plaque),
    floor,
  );
  let tiles = new Map();

  function show(tables, lost) {
    const [kind, words] = lost ? ["lost", "Not live"] : summary(tables);
    document.title = `Faro pit: ${words}`;
    fill(set(plaque, { "data-status": kind }), words);
    tiles = new Map(tables.map(({ name }) => [name, tiles.get(name) ?? createTile(name)]));
    for (const table of tables) tiles.get(table.name).show(table);
    const wanted = [...tables].sort(byUrgency).map(({ name }) => tiles.get(name).element);
    if (wanted.length === 0) fill(floor, el("p", {}, LOST_LINKS[lost ?? "unheard"].join(". ")));
    // A tile that is put back between a press and its release loses the touch.
    else if (!isFilledWith(floor, wanted)) fill(floor, wanted);
  }

  return { element, show };
}

function isFilledWith({ children }, wanted) {
  return children.length === wanted.length && wanted.every((node, at) => children[at] === node);
}

function urgency({ link, state }) {
  if (link !== "live") return 1;
  if (state.phase === "held") return 0;
  return state.alerts.length > 0 ? 2 : ALL_WELL;
}

function byUrgency(one, other) {
  return (
    urgency(one) - urgency(other) || one.name.localeCompare(other.name, "en", { numeric: true })
  );
}

function summary(tables) {
  const troubled = tables.filter((table) => urgency(table) !== ALL_WELL).length;
  if (tables.length === 0) return ["closed", "No tables"];
  return troubled ? ["held", `${troubled} of ${tables.length} to check`] : ["open", "All is well"];
}

function createTile(name) {
  const href = `/table/${encodeURIComponent(name)}`;
  const element = el("a", { class: "tile", href, "data-table": name });
  const show = whenChanged((table) => {
    const [kind, words] = status(table);
    const plaque = el("p", { class: "plaque", "data-status": kind }, words);
    fill(
      set(element, { "data-status": kind }),
      el("header", {}, el("h2", {}, name), plaque),
      table.state && overview(table.state),
      el("ul", { class: "troubles" }, troubles(table)),
    );
  });
  return { element, show };
}

function overview(state) {
  const { loser, winner, soda } = showing(state);
  const figure = (title, card) =>
    el("figure", {}, drawCard(card ?? null, { small: true }), el("figcaption", {}, title));
  const count = (rank) =>
    el("span", { "data-out": state.cases[rank] }, rankText(rank), el("b", {}, state.cases[rank]));
  return el(
    "div",
    { class: "overview" },
    figure("Loser", loser),
    figure(soda ? "Soda" : "Winner", soda ?? winner),
    el(
      "p",
      { class: "counters" },
      progress(state).map((words) => el("span", {}, words)),
    ),
    el("p", { class: "cases", "aria-label": "Cards out" }, RANKS.map(count)),
  );
}

function troubles({ link, state }) {
  const item = (kind, title, words) => el("li", { class: kind }, el("b", {}, title), " ", words);
  const alerts = (state?.alerts ?? []).map(({ holds, message }) =>
    holds ? item("held", "Held", message) : item("warning", "Notice", message),
  );
  const corrections = state?.corrections.length ?? 0;
  return [
    link !== "live" && item("lost", "Not live", `${LOST_LINKS[link][0]}.`),
    alerts,
    corrections > 0 && item("warning", "Corrected", `${corrections} in this deal`),
  ];
}
