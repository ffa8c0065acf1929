// The evening: opening and closing it, its result, counting the bank, fills and cash.

import { el, fill, refill } from "../../common/dom.js";
import { act, begin, setMode } from "../api/actions.js";
import { address } from "../api/requests.js";
import {
  button,
  field,
  form,
  hint,
  linkButton,
  panel,
  row,
  stack,
  submitButton,
  table,
  textInput,
} from "../widgets/controls.js";
import { ask, askChoice, confirmed } from "../widgets/dialogs.js";
import { capital, isNothing, signed, withMinus } from "../words.js";
import { askAmount, holdings } from "./players.js";

const NUMBER = {
  inputmode: "numeric",
  pattern: "\\s*\\d{1,6}\\s*",
  title: "How many, such as 120",
};
const MOVEMENTS = {
  cash_in: ["Cash taken", "A player bought checks, or the drop was counted"],
  cash_out: ["Cash paid", "A player cashed checks in"],
  fill: ["Fill", "Checks brought to the bank"],
  credit: ["Credit", "Checks taken away from the bank"],
};

export function createBank(operator) {
  const [result, outstanding] = [el("div"), el("div")];

  const showResult = refill(result, (evening, checks) => {
    const kind = evening.closed ? "closing" : "opening";
    const count = (which) => () => countBank(operator, which, evening, checks);
    const again = (which) => (evening.counts[which] ? "Recount" : "Count");
    const wanted = !evening.counts[kind] && (evening.closed || !evening.has_begun);
    const controls = row(
      ["opening", evening.closed && "closing"]
        .filter(Boolean)
        .map((which) =>
          button(`${again(which)} at ${which}`, count(which), {
            class: wanted && which === kind && "primary",
          }),
        ),
      button("Cash and fills", () => moveMoney(evening.counts.closing)),
      linkButton("Slip", address("evenings/latest/slip")),
    );
    return panel(
      evening.closed ? "The evening that closed" : "This evening",
      drawFigures(evening),
      controls,
    );
  });

  const showOutstanding = refill(outstanding, (held, owed, players) => {
    const carried = players.some((one) => !isNothing(one.carried_over));
    const rows = players.map((one) => [
      el("bdi", {}, one.player),
      ...(carried ? [withMinus(one.carried_over)] : []),
      holdings(one),
      one.staked,
    ]);
    const headings = ["Player", ...(carried ? ["Carried over"] : []), "In hand", "On the layout"];
    return panel(
      "Players' checks",
      el("dl", {}, figure("Checks outstanding", held), figure("Owed by players", owed)),
      players.length ? table(headings, rows) : hint("Nobody in the bet book holds checks."),
    );
  });

  function show({ evening, book, table: { checks } }) {
    showResult(evening, checks);
    showOutstanding(book.outstanding, book.owed, book.players);
  }

  return { element: stack(result, outstanding), show };
}

const figure = (name, amount) => [el("dt", {}, name), el("dd", { "data-figure": name }, amount)];

function drawFigures(evening) {
  const { basis, deals, bank, difference } = evening;
  const ifAny = (name, amount) => !isNothing(amount) && figure(name, withMinus(amount));
  return el(
    "dl",
    {},
    figure("The bank's result", basis || !deals ? signed(bank) : "Known after both counts"),
    figure("Deals", deals),
    figure("Cash taken", evening.drop),
    ifAny("Cash paid", evening.paid),
    ifAny("Fills", evening.fills),
    ifAny("Credits", evening.credits),
    figure("Opening count", evening.opening_count ?? "Not counted"),
    evening.closed && figure("Closing count", evening.closing_count ?? "Not counted"),
    difference !== null && figure("Count, less book", signed(difference)),
    ifAny("Checks carried over", evening.brought_forward),
  );
}

async function countBank(operator, kind, evening, values) {
  const isLate = kind === "opening" && evening.has_begun;
  const lateQuestion = evening.counts.opening
    ? "What should the opening count have been?"
    : "How many of each check did the bank hold at opening, before any was sold?";
  const earlier = evening.counts[kind] ?? {};
  const inputs = values.map((value) => textInput({ ...NUMBER, value: earlier[value] }));
  const stacks = () => values.map((value, at) => ({ value, number: Number(inputs[at].value) }));
  const total = el("b");
  function showTotal() {
    const cents = stacks().reduce((sum, one) => sum + Math.round(one.value * 100) * one.number, 0);
    fill(
      total,
      Number.isInteger(cents) ? `Worth ${(cents / 100).toFixed(2)}` : "Whole numbers only",
    );
  }
  for (const input of inputs) input.oninput = showTotal;
  showTotal();

  const title = `${capital(kind)} count`;
  const checks = await ask(title, (answer) =>
    form(
      () => answer(stacks()),
      hint(isLate ? lateQuestion : "How many of each check does the bank hold now?"),
      el(
        "div",
        { class: "choices count" },
        values.map((value, at) => field(`Checks of ${value}`, inputs[at])),
      ),
      total,
      submitButton("Log the count"),
    ),
  );
  if (!checks) return;
  const action = { do: "count_bank", kind, checks };
  await (isLate ? begin(operator).supervised(title, action) : act(action));
}

async function moveMoney(isCounted) {
  const label = (kind) => [MOVEMENTS[kind][0], el("small", {}, MOVEMENTS[kind][1])];
  const kinds = Object.keys(MOVEMENTS);
  const words = "Leave out what the bet book has already: it logs its players' cash itself.";
  let kind = await askChoice("Cash and fills", words, [...kinds, "reverse"], (option) =>
    option === "reverse"
      ? ["Take one back", el("small", {}, "It was entered in error")]
      : label(option),
  );
  const reverse = kind === "reverse";
  if (reverse) kind = await askChoice("Take one back", "Which was wrong?", kinds, label);
  if (!kind) return;
  const amount = await askAmount(MOVEMENTS[kind][0], reverse ? "Take it back" : "Log it");
  if (!amount) return;
  const move = { do: "move_money", kind, amount, reverse };
  if (isCounted) {
    const question = `When ${reverse ? "were the checks said to have moved" : "did the checks move"}?`;
    const when = await askChoice(
      MOVEMENTS[kind][0],
      question,
      ["Before", "After"],
      (word) => `${word} the closing count`,
    );
    if (!when) return;
    move.after_count = when === "After";
  }
  await act(move);
}

// A table that counted its bank at one end of an evening is asked to at the next.
async function changeMode(operator, { evening, table: { checks } }, mode, question) {
  const begun = begin(operator);
  const [last, next] = mode === "open" ? ["closing", "opening"] : ["opening", "closing"];
  if (
    (await confirmed(...question)) &&
    (await begun.act({ do: "set_mode", mode })) &&
    evening.counts[last]
  ) {
    await countBank(operator, next, { counts: {} }, checks);
  }
}

export function closeEvening(operator, values) {
  const words = `This ends the ${values.table.dealing ? "deal and the " : ""}evening, returns the open stakes and backs up the log.`;
  return changeMode(operator, values, "closed", ["Close the table", words, "Close the table"]);
}

// The way out of any mode but open. Set-up on a closed table leaves it closed.
export function resumeButton(operator, latest) {
  const words =
    "The last evening's figures become final, and its last deal can no longer be corrected.";
  const [label, onclick] = {
    paused: ["Resume", () => setMode("open")],
    setup: ["Leave set-up", () => setMode(latest().evening.closed ? "closed" : "open")],
    closed: [
      "Open a new evening",
      () => changeMode(operator, latest(), "open", ["Open a new evening", words, "Open the table"]),
    ],
  }[latest().table.mode];
  return button(label, onclick, { class: "primary" });
}
