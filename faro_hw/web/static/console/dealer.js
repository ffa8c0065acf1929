// Tells an operator who may deal that the log names someone else as the dealer.

import { el, fill, set, whenChanged } from "../common/dom.js";
import { takeOver } from "./api/actions.js";
import { button, row } from "./widgets/controls.js";
import { dealerWords } from "./words.js";

export function createDealerNotice(operator) {
  const element = el("div", { class: "warning dealer", hidden: true });
  const dismiss = () => set(element, { hidden: true });

  const show = whenChanged((dealer) => {
    const choices = row(button("Take over", takeOver), button("Not dealing", dismiss));
    fill(element, el("span", {}, dealerWords(dealer)), choices);
    set(element, { hidden: !mayTakeOver(operator, dealer) });
  });

  return { element, show };
}

export const mayTakeOver = (operator, dealer) =>
  operator.roles.includes("dealer") && dealer?.badge !== operator.badge;
