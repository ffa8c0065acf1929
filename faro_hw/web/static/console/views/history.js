// The turns of this deal, and past evenings and deals from the log.

import { counted, OUTCOMES } from "../../common/deal.js";
import { el, fill } from "../../common/dom.js";
import { address, download, get } from "../api/requests.js";
import { button, hint, linkButton, panel, row, stack, toastRefusal } from "../widgets/controls.js";
import { askChoice } from "../widgets/dialogs.js";
import { capital } from "../words.js";
import { createEvenings } from "./evenings.js";
import { createReview } from "./review.js";

export function createTurns(operator, placements) {
  const review = createReview(operator, placements);
  return { element: review.element, show: ({ deal, book }) => review.show(deal, book, true) };
}

export function createPastDeals(operator, placements) {
  const review = createReview(operator, placements);
  const evenings = createEvenings();
  const element = stack();
  const fetched = (path, query) => get(path, query).catch(toastRefusal);

  async function list(before) {
    const page = await fetched("deals", before && { before });
    if (!page) return;
    const oldest = page.deals.at(-1)?.number;
    const paging = row(
      before && button("Newest", () => list()),
      oldest > 1 && button("Older", () => list(oldest)),
    );
    const deals = el("div", { class: "choices deals" }, page.deals.map(drawSummary));
    fill(
      element,
      evenings.element,
      panel("Past deals", page.deals.length ? deals : hint("No deal has been dealt yet."), paging),
    );

    function drawSummary({ number, failed, started, outcome, cards, corrections, alerts }) {
      if (failed) {
        const warning = el("small", {}, "Its record is damaged or changed. Call the owner.");
        return button([el("b", {}, `Deal ${number}`), warning], () => open(number, before));
      }
      const facts = [
        capital(outcomeWords(outcome)),
        countedIfAny(cards, "card"),
        countedIfAny(alerts, "alert"),
        countedIfAny(corrections, "correction"),
      ];
      const when = new Date(started).toLocaleString([], {
        dateStyle: "medium",
        timeStyle: "short",
      });
      const label = [
        el("b", {}, `Deal ${number}`),
        el("small", {}, when),
        el("small", {}, facts.filter(Boolean).join(", ")),
      ];
      return button(label, () => open(number, before));
    }
  }

  async function open(number, before) {
    const found = await fetched(`deals/${number}`);
    if (!found) return;
    const title = el("h2", {}, `Deal ${number}: ${outcomeWords(found.deal.outcome)}`);
    review.show(found.deal, found.book, false);
    fill(
      element,
      el(
        "div",
        { class: "row heading" },
        title,
        button("All deals", () => list(before)),
        linkButton("Report", address(`deals/${number}/report`)),
        button("Bundle", () => saveBundle(number, found.players)),
      ),
      review.element,
    );
  }

  return { element, enter: () => list().then(() => evenings.load()) };
}

async function saveBundle(deal, players) {
  const options = [
    { label: "For anyone", holds: "No names or bets", file: "public" },
    ...players.map((player) => ({
      label: `For ${player}`,
      holds: "Only their bets",
      file: "player",
      query: { player },
    })),
    { label: "For the house", holds: "Every name and bet", file: "whole", query: { whole: "" } },
  ];
  const words =
    "A bundle is the deal's signed record, as a zip. Anyone can check it with verify.html, the page inside it.";
  const draw = ({ label, holds }) => [el("bdi", {}, label), el("small", {}, holds)];
  const chosen = await askChoice(`Bundle of deal ${deal}`, words, options, draw);
  if (!chosen) return;
  await download(`deals/${deal}/bundle`, chosen.query, `deal-${deal}-${chosen.file}.zip`).catch(
    toastRefusal,
  );
}

const outcomeWords = (outcome) => OUTCOMES[outcome] ?? "still open";
const countedIfAny = (count, noun) => count > 0 && counted(count, noun);
