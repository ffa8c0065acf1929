// The table's codes, in the dealer's words.

import { PACK_SIZE } from "../common/deal.js";

export const PHASES = {
  idle: "No deal",
  ready: "Pack ready",
  dealing: "Dealing",
  held: "Held",
  ended: "Deal over",
  paused: "Paused",
  setup: "Set-up",
  closed: "Closed",
};

export const ALERTS = {
  duplicate_card: "This card is already out",
  unreadable_card: "A card could not be read",
  gap: "The camera may have missed a card",
  double_pull: "Two cards may have come out as one",
  no_pull: "The card changed without a pull",
  lid_opened: "The box was opened",
  log_failed: "The log cannot be written",
  out_of_step: "The count may be out of step",
  camera_lost: "The camera is lost",
  camera_unusable: "The camera cannot follow the cards",
  box_lost: "The box is lost",
  broker_lost: "The displays are cut off",
  name_clash: "Another table has this name",
  log_restored: "The log was restored",
};

export const REMEDIES = {
  name_card: "Name the card",
  no_card: "It was no card",
  pushed_back: "It was pushed back",
  earlier_wrong: "The earlier read was wrong",
  missed_cards: "Key in the missed cards",
  carry_on: "Checked, carry on",
};

// A gap before any card asks about the soda, and its answers mean this.
export const SODA_QUESTION = "The soda is in doubt";
export const SODA_REMEDIES = {
  carry_on: "Yes, it is the soda",
  missed_cards: "No, key in the cards before it",
  name_card: "It is the soda: name it",
  no_card: "It is no card of the deal",
};

export const REASONS = {
  misread: "Misread by the camera",
  miskeyed: "Keyed wrongly",
  missed_card: "A card was missed",
  counted_twice: "Counted twice",
  hock_lifted: "The hock was lifted out",
  misdeal: "Misdeal",
  foul_pack: "Foul pack",
  equipment_fault: "Equipment fault",
  suspected_cheating: "Suspected cheating",
  undo: "Undone",
  other: "Another reason",
};

export const RESULTS = {
  won: "Wins",
  lost: "Loses",
  half: "Loses half",
  push: "Push",
  returned: "Returned",
  open: "Stays",
  refused: "Not taken",
};

export function placeInDeal(position) {
  if (position === 1) return "the soda";
  if (position === PACK_SIZE) return "the hock";
  return `the ${position % 2 ? "winner" : "loser"} of turn\u00a0${Math.floor(position / 2)}`;
}

export const dealerWords = (dealer) =>
  dealer ? `${dealer.name} is logged as the dealer.` : "Nobody is logged as the dealer.";

export const capital = (words) => words[0].toUpperCase() + words.slice(1);

export function betWords({ on, copper }) {
  const words = on === "high" ? "high card" : on.replaceAll("T", "10");
  return copper ? `${words}, coppered` : words;
}

// Amounts stay text from end to end. These only read the sign.
export const isNothing = (amount) => Number(amount) === 0;
export const unsigned = (amount) => amount.replace("-", "");
export const withMinus = (amount) => amount.replace("-", "−");
export const signed = (amount) => (Number(amount) > 0 ? `+${amount}` : withMinus(amount));
