// The few controls that every view is made of.

import { el, fill } from "../../common/dom.js";
import { address } from "../api/requests.js";

const NOTICE_MS = 6000;
const DOUBLE_TOUCH_MS = 350;
const DOUBLE_TOUCH_PX = 30;

export const button = (label, onclick, attributes = {}) =>
  el("button", { type: "button", onclick, ...attributes }, label);

// Opens a page in a new tab.
export const linkButton = (label, href) =>
  el("a", { class: "button", href, target: "_blank" }, label);

// One of several, or a switch.
export const choice = (label, chosen, onclick, attributes = {}) =>
  button(label, onclick, { "aria-pressed": String(chosen), ...attributes });

export const row = (...children) => el("div", { class: "row" }, children);
export const stack = (...children) => el("div", { class: "stack" }, children);
export const columns = (...children) => el("div", { class: "columns" }, children);
export const problemText = (...words) => el("p", { class: "problem" }, words);
export const hint = (...words) => el("p", { class: "hint" }, words);
export const field = (label, input) =>
  el("label", { class: "field" }, el("span", {}, label), input);

export const panel = (title, ...children) =>
  el("section", { class: "panel", "aria-label": title }, el("h2", {}, title), children);

export function form(onsubmit, ...children) {
  const submit = (event) => {
    event.preventDefault();
    onsubmit();
  };
  return el("form", { onsubmit: submit }, children);
}

export const submitButton = (label) => el("button", { type: "submit", class: "primary" }, label);

export const textInput = (attributes = {}) =>
  el("input", { required: true, maxlength: 40, autocomplete: "off", ...attributes });

export const pinInput = () => textInput({ type: "password", inputmode: "numeric", maxlength: 12 });

export function table(headings, rows) {
  const cells = (tag, values) =>
    el(
      "tr",
      {},
      values.map((value) => el(tag, {}, value)),
    );
  const body = el(
    "tbody",
    {},
    rows.map((values) => cells("td", values)),
  );
  return el("table", {}, el("thead", {}, cells("th", headings)), body);
}

// What the camera saw, by the picture's hash in the log.
export function evidence(hash, alt) {
  const absent = (words) => el("div", { class: "evidence absent" }, words);
  if (!hash) return absent("Keyed in, with no picture");
  const onerror = () => image.replaceWith(absent("The picture is no longer kept"));
  const image = el("img", { class: "evidence", src: address(`pictures/${hash}`), alt, onerror });
  return image;
}

const notice = el("div", { class: "notice", role: "status" });
document.body.append(notice);
let noticeTimer;

// A toast, which moves nothing on the page.
export function toast(words) {
  fill(notice, words);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => fill(notice), NOTICE_MS);
}

export const toastRefusal = (refusal) => toast(refusal.message);

// A second touch on one spot is a bounce, even if the first has put another button there.
export function ignoreDoubleTouches() {
  let first;
  function filterClick(event) {
    const byKeyboard = event.detail === 0;
    if (byKeyboard || !event.target.closest("button, .layout")) return;
    const near = first && Math.hypot(event.x - first.x, event.y - first.y) < DOUBLE_TOUCH_PX;
    const again = near && (event.detail > 1 || event.timeStamp - first.timeStamp < DOUBLE_TOUCH_MS);
    if (!again) {
      first = event;
      return;
    }
    event.preventDefault();
    event.stopPropagation();
    if (event.target.closest(".key"))
      toast("A double touch counts once. For a doublet, touch again.");
  }
  document.addEventListener("click", filterClick, { capture: true });
}
