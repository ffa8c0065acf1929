// Past evenings: a chart of the bank's results, each evening's slip, and totals by dealer.

import { counted } from "../../common/deal.js";
import { el, fill } from "../../common/dom.js";
import { address, get } from "../api/requests.js";
import { button, hint, linkButton, panel, problemText, row, table } from "../widgets/controls.js";
import { signed, withMinus } from "../words.js";

export function createEvenings() {
  const element = el("div", { class: "evenings" }, panel("Evenings", hint("Adding up…")));

  async function load(before) {
    const page = await get("evenings", before && { before }).catch((refusal) => refusal);
    if (page instanceof Error) {
      fill(element, panel("Evenings", problemText(page.message)));
      return;
    }
    const { evenings, total, dealers, has_older: hasOlder } = page;
    const chosen = el("div", { class: "row evening" });
    const chart = drawChart(evenings, (evening) => fill(chosen, drawEvening(evening)));
    const byDealer = dealers.map((one) => [el("bdi", {}, one.dealer), one.deals, resultOf(one)]);
    const details = el(
      "details",
      {},
      el(
        "summary",
        {},
        `${counted(total.evenings, "evening")}, ${counted(total.deals, "deal")}: the bank's result is ${resultOf(total)}`,
      ),
      table(["Dealer", "Deals", "The bank's result"], byDealer),
      total.evenings_without_result > 0 &&
        hint(
          "* An evening with neither a full bet book nor both counts has no result, and is left out.",
        ),
    );
    const paging = row(
      hasOlder && button("Earlier evenings", () => load(evenings[0].first)),
      before && button("Latest evenings", () => load()),
    );
    fill(element, panel("Evenings", chart, chosen, details, paging));
    chart.querySelector(".bars").lastChild.click();
    chart.scrollLeft = chart.scrollWidth;
  }

  return { element, load };
}

const resultOf = ({ bank, evenings_without_result: unknown }) =>
  `${signed(bank)}${unknown ? "*" : ""}`;
const isKnown = ({ basis, deals }) => basis !== null || deals === 0;
const dayOf = ({ date }, options) => new Date(`${date}T12:00`).toLocaleDateString([], options);

function drawChart(evenings, onChoose) {
  const results = evenings.map(({ bank }) => Number(bank));
  const [top, bottom] = [Math.max(0, ...results), Math.min(0, ...results)];
  const percent = (amount) => `${top === bottom ? 0 : (100 * amount) / (top - bottom)}%`;
  const zero = top === bottom ? "50%" : percent(top);

  const bars = evenings.map((evening, at) => {
    const amount = results[at];
    const words = isKnown(evening) ? signed(evening.bank) : "?";
    const newMonth = evening.date.slice(0, 7) !== evenings[at - 1]?.date.slice(0, 7);
    const size = {
      top: amount > 0 ? percent(top - amount) : zero,
      height: percent(Math.abs(amount)),
    };
    const bar = el(
      "i",
      { "data-lost": amount < 0, style: size },
      el("span", {}, words.replace(".00", "")),
    );
    const day = el(
      "small",
      {},
      Number(evening.date.slice(8)),
      el("br"),
      newMonth && dayOf(evening, { month: "short" }),
    );
    function choose() {
      for (const other of bars) other.setAttribute("aria-current", other === bars[at]);
      onChoose(evening);
    }
    const name = `${evening.date}: ${isKnown(evening) ? words : "no result"}`;
    return button([el("div", { class: "plot" }, bar), day], choose, { "aria-label": name });
  });
  return el(
    "div",
    { class: "chart" },
    el("div", { class: "bars", style: { "--zero": zero } }, bars),
  );
}

function drawEvening(evening) {
  const { deals, bank, drop, hold, dealers, closed } = evening;
  const facts = [
    counted(deals, "deal"),
    `drop ${drop}`,
    hold && `hold ${withMinus(hold)}%`,
    dealers.length > 0 && `dealt by ${dealers.join(", ")}`,
    !closed && "still open",
  ];
  const result = isKnown(evening) ? signed(bank) : "no result";
  return [
    el(
      "p",
      {},
      el("b", {}, `${dayOf(evening, { dateStyle: "full" })}: ${result}`),
      el("small", {}, facts.filter(Boolean).join(", ")),
    ),
    linkButton("Slip", address(`evenings/${evening.first}/slip`)),
  ];
}
