// Questions that stop everything else until they are answered.

import { cardLabel } from "../../common/card.js";
import { el, fill } from "../../common/dom.js";
import { button, field, form, hint, row, submitButton, textInput } from "./controls.js";
import { createKeypad } from "./keypad.js";

// `build(answer)` gives the contents. Resolves to what was passed to `answer`, or to undefined.
export function ask(title, build, leave = "Cancel") {
  return new Promise((resolve) => {
    const dialog = el("dialog", { "aria-label": title, tabindex: -1, onclose: () => answer() });
    function answer(value) {
      dialog.close();
      dialog.remove();
      resolve(value);
    }
    fill(
      dialog,
      el("h2", {}, title),
      build(answer),
      button(leave, () => answer(), { class: "leave" }),
    );
    document.body.append(dialog);
    dialog.showModal();
    // A stray Enter or space must not press the first button.
    (dialog.querySelector("input") ?? dialog).focus();
  });
}

export const confirmed = (title, words, yes) =>
  ask(title, (answer) => [hint(words), button(yes, () => answer(true), { class: "primary" })]);

// Resolves to the option that was touched.
export const askChoice = (title, words, options, label) =>
  ask(title, (answer) => {
    const buttons = options.map((option) => button(label(option), () => answer(option)));
    return [hint(words), el("div", { class: "choices" }, buttons)];
  });

export const reportCards = (title, cards, ...words) =>
  ask(title, () => [el("div", { class: "strip" }, cards.map(cardLabel)), words], "Understood");

export const askBet = (examples, yes) => askText("Another bet", examples, yes, { maxlength: 120 });

export function askText(title, label, yes, attributes) {
  const input = textInput(attributes);
  const answered = (answer) => () => answer(input.value.trim());
  return ask(title, (answer) => form(answered(answer), field(label, input), submitButton(yes)));
}

export const askCard = (title, beside) =>
  ask(title, (answer) => el("div", { class: "picker" }, beside, createKeypad(answer).element));

export function askCards(title, words) {
  return ask(title, (answer) => {
    const cards = [];
    const shown = el("div", { class: "strip" });
    const change = (edit) => {
      edit();
      fill(shown, cards.map(cardLabel));
      done.disabled = cards.length === 0;
    };
    const done = button("Count them", () => answer(cards), { class: "primary", disabled: true });
    const keypad = createKeypad(
      (card) => change(() => cards.push(card)),
      () => change(() => cards.pop()),
    );
    return [hint(words), keypad.element, shown, row(done)];
  });
}
