// Sends commands one at a time, in the order they were given.
//
// Each has an id, so sending it again after a lost answer does nothing twice. Each is based on what
// the operator saw, and on their own commands since, so the table refuses it if anyone else has
// changed the deal. Whatever waits behind a refused command is dropped with it.

import { post, Refusal } from "./requests.js";

const RETRY_MS = 1000;

const waiting = [];
let seen = null;
let badge = null;
let onChange = () => {};

// `revision` is {seq, digest}. The digest changes only with what matters to a command.
export function noteRevision(revision) {
  if (!seen || revision.seq >= seen.seq) seen = revision;
}

// With null, commands wait for the same operator to sign in again.
export function actAs(operatorBadge) {
  badge = operatorBadge;
  seen = null;
}

export const revisionSeen = () => seen;

// Calls back with the actions that the table has not yet confirmed.
export function watchWaiting(callback) {
  onChange = () => callback(waiting.map((command) => command.action));
}

// Resolves to true once logged, or to false if dropped behind another. A Refusal has `dropped`:
// this action and those behind it. `revision` is for a command that was begun some time ago.
export function send(action, { approval, revision = seen } = {}) {
  return new Promise((resolve, reject) => {
    waiting.push({ id: newId(), action, approval, revision, badge, resolve, reject });
    onChange();
    if (waiting.length === 1) sendWaiting();
  });
}

async function sendWaiting() {
  while (waiting.length) {
    const [command] = waiting;
    try {
      const after = await deliver(command);
      waiting.shift();
      noteRevision(after);
      if (waiting.length) waiting[0].revision = after;
      command.resolve(true);
    } catch (refusal) {
      const dropped = waiting.splice(0);
      command.reject(Object.assign(refusal, { dropped: dropped.map(({ action }) => action) }));
      for (const behind of dropped.slice(1)) behind.resolve(false);
    }
    onChange();
  }
}

async function deliver({ id, action, approval, revision, badge: givenBy }) {
  for (;;) {
    if (badge !== null && badge !== givenBy) {
      throw new Refusal(403, { error: "Another operator has signed in." });
    }
    try {
      if (badge !== null)
        return await post("commands", { id, based_on: revision.seq, action, approval });
    } catch (refusal) {
      // An event that leaves the deal as it was, such as a lost broker, is no reason to lose a key.
      if (
        refusal.status === 409 &&
        refusal.details.digest === revision.digest &&
        refusal.details.seq !== revision.seq
      ) {
        revision = refusal.details;
        continue;
      }
      if (refusal.status !== 0 && refusal.status !== 401) throw refusal;
    }
    await new Promise((wake) => setTimeout(wake, RETRY_MS));
  }
}

// crypto.randomUUID exists only on https pages.
function newId() {
  return [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("-");
}
