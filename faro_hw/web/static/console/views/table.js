// The Table tab: pausing, closing and opening, the evening's money, the backup, and the parts' health.

import { el, refill } from "../../common/dom.js";
import { setMode, takeOver } from "../api/actions.js";
import { get } from "../api/requests.js";
import { mayTakeOver } from "../dealer.js";
import { button, columns, panel, row, stack } from "../widgets/controls.js";
import { dealerWords } from "../words.js";
import { closeEvening, createBank, resumeButton } from "./bank.js";

const BACKUP_CHECK_MS = 3000;
const MODES = {
  open: "The table is open.",
  paused: "The deal is paused. The camera keeps watching, and holds the deal if the card changes.",
  setup: "The table is in set-up, and makes no deal.",
  closed: "The table is closed. A pack left in the box starts nothing.",
};

export function createTableView(operator) {
  const [modePanel, backup, health, rules] = [el("div"), el("div"), el("div"), el("div")];
  const bank = createBank(operator);
  let latest;
  let visit = null;

  const showMode = refill(modePanel, (mode, dealing, closed, dealer) => {
    const controls = row(
      mode === "open"
        ? dealing && button("Pause", () => setMode("paused"))
        : resumeButton(operator, () => latest),
      !closed && button("Close the table", () => closeEvening(operator, latest)),
      mayTakeOver(operator, dealer) && button("Take over as dealer", takeOver),
    );
    return panel("The table", el("p", {}, `${MODES[mode]} ${dealerWords(dealer)}`), controls);
  });

  const showHealth = refill(health, (parts) => {
    const line = ({ name, well, words }) => [
      el("dt", {}, name),
      el("dd", { "data-part": name, "data-well": String(well) }, words),
    ];
    return panel("Health", el("dl", {}, parts.map(line)));
  });

  const showBackup = refill(backup, ({ words, needs_attention: needsAttention }) => {
    const sentence = el("p", { class: "backup", "data-well": String(!needsAttention) }, words);
    const mark = needsAttention && el("b", { class: "attention" }, "Needs attention");
    return panel("Backup", mark, sentence);
  });

  async function enter() {
    const thisVisit = Symbol();
    visit = thisVisit;
    while (visit === thisVisit) {
      if (!document.hidden) showBackup(await get("backup").catch(unknownBackup));
      await new Promise((wake) => setTimeout(wake, BACKUP_CHECK_MS));
    }
  }

  const showRules = refill(rules, (lines) => {
    const items = lines.map((line) => el("li", {}, line));
    return panel("House rules", el("ul", {}, items));
  });

  function show(values) {
    const { table, evening, shown, warning } = (latest = values);
    showMode(table.mode, table.dealing, evening.closed, evening.dealer);
    bank.show(values);
    showHealth([
      ...table.parts,
      { name: "Maintenance", well: !warning, words: warning ?? "Nothing to see to" },
    ]);
    showRules(shown.rule_lines);
  }

  const element = columns(stack(modePanel, bank.element), stack(backup, health, rules));
  return { element, show, enter, leave: () => (visit = null) };
}

// An earlier "Last backup 1 minute ago" must not stay up.
const unknownBackup = (refusal) => ({
  words: `The state of the backup is not known. ${refusal.message}`,
  needs_attention: true,
});
