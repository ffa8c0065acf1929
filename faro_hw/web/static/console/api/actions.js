// Sending a command, and showing why if it is refused.

import { el, fill } from "../../common/dom.js";
import { field, form, hint, pinInput, submitButton, textInput, toast } from "../widgets/controls.js";
import { ask, askChoice, reportCards } from "../widgets/dialogs.js";
import { REASONS } from "../words.js";
import { revisionSeen, send } from "./command_queue.js";

// Resolves to whether it was done.
export async function act(action, options) {
  try {
    return await send(action, options);
  } catch (refusal) {
    const cards = refusal.dropped.filter((lost) => lost.do === "key").map((lost) => lost.card);
    if (cards.length) stopForLostKeys(refusal.message, cards);
    else toast(refusal.message);
    return false;
  }
}

// A dealer who types without looking must not go on from the wrong place.
function stopForLostKeys(why, cards) {
  const advice = hint("Check the cards counted against the piles before you go on.");
  reportCards("Not counted", cards, el("p", {}, why), advice);
}

// For an action that takes several steps to give. Call it at the first, so that the action is
// refused if the deal changes meanwhile. Without the role, a supervisor is asked to approve.
export function begin(operator) {
  const revision = revisionSeen();

  async function supervised(title, action, reasons = []) {
    if (reasons.length) {
      const words = "Touch the reason. It is logged with the supervisor's name.";
      const reason = await askChoice(title, words, reasons, (code) => REASONS[code]);
      if (!reason) return;
      action = { ...action, reason };
    }
    if (operator.roles.includes("supervisor")) await act(action, { revision });
    else await askApproval(title, (approval) => send(action, { revision, approval }));
  }

  return { act: (action) => act(action, { revision }), supervised };
}

function askApproval(title, sendApproved) {
  const [name, pin] = [textInput(), pinInput()];
  const problem = el("p", { class: "problem", role: "alert" });
  const approve = submitButton("Approve");
  async function submit(answer) {
    approve.disabled = true;
    try {
      answer(await sendApproved({ name: name.value, pin: pin.value }));
    } catch (refusal) {
      fill(problem, refusal.message);
      pin.value = "";
      approve.disabled = false;
    }
  }
  return ask(title, (answer) =>
    form(
      () => submit(answer),
      hint("This takes a supervisor. The dealer stays signed in."),
      field("Supervisor's name", name),
      field("PIN", pin),
      problem,
      approve,
    ),
  );
}

export function voidDeal(operator) {
  const reasons = ["misdeal", "foul_pack", "equipment_fault", "suspected_cheating", "other"];
  return begin(operator).supervised("Void the deal", { do: "void" }, reasons);
}

export const setMode = (mode) => act({ do: "set_mode", mode });
export const takeOver = () => act({ do: "take_over" });
export const useBook = (request) => act({ do: "book", request });
