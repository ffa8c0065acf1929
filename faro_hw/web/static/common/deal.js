// The shape of a deal, and counting in words.

export const PACK_SIZE = 52;
export const TURNS = 25;
export const CARDS_OF_A_RANK = 4;

export const OUTCOMES = {
  complete: "complete",
  short: "ended short",
  abandoned: "ended early",
  void: "void",
};

// The turn in play once these cards are out. It is 0 until the first loser shows.
export const turnOf = (cards) => Math.min(Math.floor(cards.length / 2), TURNS);

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
