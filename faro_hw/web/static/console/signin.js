// The only view that needs no sign-in. It names nobody.

import { el, fill } from "../common/dom.js";
import { post } from "./api/requests.js";
import { field, form, hint, panel, pinInput, problemText, submitButton, textInput } from "./widgets/controls.js";

export function drawSignIn({ table, has_operators: hasOperators, problem }, onSignedIn) {
  if (problem) return el("main", { class: "sign-in" }, problemText(problem));
  const heading = el("header", {}, el("h1", {}, "Faro"), hint(`Dealer's console, table ${table}`));
  return el(
    "main",
    { class: "sign-in" },
    heading,
    hasOperators ? signInPanel(onSignedIn) : firstOperatorPanel(),
  );
}

function signInPanel(onSignedIn) {
  const [name, pin] = [textInput({ autocomplete: "username", autofocus: true }), pinInput()];
  const problem = el("p", { class: "problem", role: "alert" });
  async function submit() {
    const typed = { name: name.value, pin: pin.value };
    pin.value = "";
    fill(problem);
    await post("sign-in", typed).then(onSignedIn, (refusal) => fill(problem, refusal.message));
  }
  return panel(
    "Sign in",
    form(submit, field("Name", name), field("PIN", pin), problem, submitButton("Sign in")),
  );
}

function firstOperatorPanel() {
  return panel(
    "Nobody can sign in yet",
    el("p", {}, "There is no default PIN. On the table's computer, add the first operator:"),
    el("code", {}, "faro-hw operator add NAME --role both --data DIR"),
    hint(
      "DIR is the table's data folder. The command asks for a PIN, and this page then changes by itself.",
    ),
  );
}
