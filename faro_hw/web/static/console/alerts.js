// Open alerts, with their remedies. Those that hold the deal are shown above every view. The rest go
// at the foot of the page, where their coming and going moves no key under a finger.

import { cardLabel } from "../common/card.js";
import { el, fill, whenChanged } from "../common/dom.js";
import { begin, voidDeal } from "./api/actions.js";
import { button, evidence, row } from "./widgets/controls.js";
import { askCard, askCards, askChoice } from "./widgets/dialogs.js";
import { ALERTS, capital, placeInDeal, REMEDIES, SODA_QUESTION, SODA_REMEDIES } from "./words.js";

export function createAlerts(operator) {
  const holding = el("div", { class: "holds" });
  const warnings = el("div", { class: "warnings" });

  const show = whenChanged((alerts, dealing, since) => {
    fill(
      holding,
      alerts.filter((alert) => alert.holds).map((alert) => drawHold(alert, dealing, since)),
    );
    fill(warnings, alerts.filter((alert) => !alert.holds).map(drawWarning));
  });

  function drawHold(alert, dealing, since) {
    const voiding =
      dealing && button("Void the deal", () => voidDeal(operator), { class: "danger" });
    const words = el(
      "div",
      { class: "hold-words" },
      el("h2", {}, `Stop dealing. ${alert.asks_soda ? SODA_QUESTION : ALERTS[alert.code]}`),
      el("p", {}, alert.message),
      since > 0 && el("p", {}, `Cards shown since: ${since}. They are counted once you answer.`),
    );
    const pictures = [
      alert.picture && figure(alert.picture, since ? "As it was seen" : "In the window"),
      alert.earlier.length === 1 && alert.earlier[0].picture && earlierFigure(alert.earlier[0]),
    ];
    const attributes = { class: "hold", role: "alert", "data-code": alert.code };
    const answers = el("div", { class: "remedies" }, remedies(alert), voiding);
    return el("section", attributes, row(pictures), words, answers);
  }

  function drawWarning(alert) {
    const words = el("span", {}, el("b", {}, `${ALERTS[alert.code]}. `), alert.message);
    return el(
      "div",
      { class: "warning", role: "status", "data-code": alert.code },
      words,
      remedies(alert),
    );
  }

  const remedies = (alert) =>
    alert.remedies.map((remedy) =>
      button((alert.asks_soda ? SODA_REMEDIES : REMEDIES)[remedy], () => resolve(alert, remedy)),
    );

  async function resolve(alert, remedy) {
    const begun = begin(operator);
    const action = { do: "resolve", alert: alert.seq, remedy };
    if (remedy === "name_card") {
      const card = await askCard(
        "Which card is it?",
        alert.picture && evidence(alert.picture, "The window"),
      );
      if (card) begun.act({ ...action, cards: [card] });
    } else if (remedy === "missed_cards") {
      const cards = await askCards(
        "Which cards were missed?",
        `Key them in the order they left the box${alert.asks_soda ? ", the soda first" : ""}.`,
      );
      if (cards) begun.act({ ...action, cards });
    } else if (remedy === "earlier_wrong") {
      const earlier = await askEarlier(alert.earlier);
      if (!earlier) return;
      const place = placeInDeal(earlier.position);
      const card = await askCard(`What was ${place}?`, evidence(earlier.picture, place));
      if (card)
        begun.supervised(`Correct ${place}`, {
          ...action,
          cards: [card],
          position: earlier.position,
        });
    } else {
      begun.act(action);
    }
  }

  return {
    holding,
    warnings,
    show: ({ table }) => show(table.alerts, table.dealing, table.cards_waiting),
  };
}

function askEarlier(candidates) {
  if (candidates.length === 1) return candidates[0];
  const label = ({ card, position }) => [cardLabel(card), ` ${capital(placeInDeal(position))}`];
  return askChoice("Which one was wrong?", "Check them against the piles.", candidates, label);
}

const earlierFigure = ({ picture, position }) => figure(picture, capital(placeInDeal(position)));

const figure = (picture, caption) =>
  el("figure", {}, evidence(picture, caption), el("figcaption", {}, caption));
