// Who is at the table, and their checks.

import { el, refill, refillEach } from "../../common/dom.js";
import { useBook } from "../api/actions.js";
import { button, choice, panel, row } from "../widgets/controls.js";
import { askText, confirmed } from "../widgets/dialogs.js";
import { isNothing } from "../words.js";

// "1,000" could be one or a thousand, so only one or two digits may follow a comma or point.
const AMOUNT = {
  inputmode: "decimal",
  pattern: "\\s*\\d{1,7}([.,]\\d{1,2})?\\s*",
  title: "An amount such as 20 or 2.50",
};

// Resolves to the amount as text with two places.
export async function askAmount(title, yes, value) {
  const typed = await askText(title, "Amount", yes, { ...AMOUNT, value });
  if (!typed) return undefined;
  const [whole, cents = ""] = typed.split(/[.,]/);
  return `${Number(whole)}.${cents.padEnd(2, "0")}`;
}

export const holdings = ({ balance, owes }) => (isNothing(owes) ? balance : `owes ${owes}`);

const isCarriedOver = (one) => !isNothing(one.balance) && one.balance === one.carried_over;

// Returns the element, show(book), and chosen(): the name of the player whose bets are being put down.
export function createPlayers(onChoose) {
  let wanted = null;
  let players = [];
  const [seats, actions] = [el("div", { class: "choices seats" }), row()];
  const chosen = () =>
    players.find(({ player }) => player.toLowerCase() === wanted?.toLowerCase()) ?? players[0];

  function choose(name) {
    wanted = name;
    onChoose();
  }

  async function seat() {
    const player = await askText("Seat a player", "Name", "Seat");
    if (player && (await useBook({ kind: "join", player })))
      choose(player.normalize().replace(/\s+/g, " "));
  }

  const showSeats = refillEach(seats, (one, isChosen) => {
    const label = [
      el("bdi", {}, one.player),
      el(
        "small",
        {},
        holdings(one),
        isCarriedOver(one) && ", carried over",
        !one.present && ", has left",
      ),
    ];
    return choice(label, isChosen, () => choose(one.player));
  });
  const showActions = refill(actions, (current) => [
    current && playerActions(current),
    button("Seat a player", seat),
  ]);

  function show(book) {
    players = book.players;
    const current = chosen();
    showSeats(players.map((one) => [one.player, one, one === current]));
    showActions(current);
  }

  return { element: panel("Players", seats, actions), show, chosen: () => chosen()?.player };
}

function playerActions({ player, present, balance, staked }) {
  async function pay(kind, title, yes, offered) {
    const amount = await askAmount(title, yes, offered);
    if (amount) await useBook({ kind, player, amount });
  }

  async function leave() {
    const words = `Their ${staked} on the layout is taken back, and cashed out with the ${balance} in hand.`;
    if (await confirmed(`${player} leaves`, words, "Cash out and leave"))
      await useBook({ kind: "leave", player });
  }

  return [
    button(present ? "Buy checks" : "Pay the debt", () =>
      pay("buy", `${player} pays in`, "Take the money"),
    ),
    Number(balance) > 0 &&
      button("Cash out", () => pay("cash_out", `${player} cashes out`, "Pay out", balance)),
    present && button("Leave", leave),
  ];
}
