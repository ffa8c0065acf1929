// The guide through enrolling a pack.

import { drawCard, spoken } from "../../common/card.js";
import { el } from "../../common/dom.js";
import { address } from "../api/requests.js";
import { button, hint, panel, problemText, row, stack } from "../widgets/controls.js";
import { askCard, confirmed, reportCards } from "../widgets/dialogs.js";

// `change(body)` asks the table, and resolves to its answer.
export function drawEnrolling(progress, change) {
  const { name, done, total, wanted, finished, problem, doubts } = progress;

  async function save() {
    const { missing = [] } = (await change({ do: "finish" })) ?? {};
    if (!missing.length) return;
    const words = hint(
      "The camera will ask the dealer about these. To mend that, enroll the pack again.",
    );
    reportCards("Saved without some cards", missing, words);
  }

  async function cancel() {
    const sure =
      done === 0 ||
      (await confirmed("Stop enrolling", "The cards shown so far are forgotten.", "Stop"));
    if (sure) await change({ do: "cancel" });
  }

  const guide = problem
    ? problemText(problem, " Take back cards as far as the fault, or start again.")
    : [wanted && drawCard(wanted), el("p", {}, instruction(progress))];
  const whole = finished && !wanted && !problem && doubts.length === 0;
  return panel(
    `Enrolling ${name}`,
    el("div", { class: "reading", role: "status" }, guide),
    el("progress", { value: done, max: total, "aria-label": "Cards shown" }),
    hint(`${done} of ${total} shown`),
    finished && doubts.length > 0 && drawDoubt(doubts, change),
    row(
      whole && button("Save and use it", save, { class: "primary" }),
      button("Take back the last", () => change({ do: "take_back" }), { disabled: done === 0 }),
      button("Cancel", cancel),
    ),
  );
}

function instruction({ done, total, wanted, finished, doubts }) {
  if (wanted && done === 0)
    return "Sort the pack, ace to king of spades, hearts, diamonds and clubs. Load it face up with the ace of spades on top.";
  if (wanted)
    return `${finished ? "The box is empty. Load the rest" : "Pull the top card"} to show the ${spoken(wanted)}.`;
  if (finished)
    return doubts.length
      ? "Name the faces that are in doubt."
      : `${Math.min(done, total)} cards have shown.`;
  return done === 0
    ? "Load the pack face up, in any order."
    : "Pull the cards one at a time, until the box is empty.";
}

function drawDoubt([place, ...others], change) {
  const picture = () =>
    el("img", { class: "evidence", src: address(`setup/doubts/${place}`), alt: `Face ${place}` });
  const answer = (card) => change({ do: "name_doubt", place, card });
  async function name() {
    const card = await askCard("Which suit and rank is it?", picture());
    if (card) await answer(card);
  }
  const choices = stack(
    hint(others.length ? `This and ${others.length} more are in doubt.` : "This face is in doubt."),
    button("Name the card", name),
    button("It is no card", () => answer(null)),
  );
  return el("div", { class: "reading" }, picture(), choices);
}
