// Choosing a place by touching the layout. Its places lie close together, so the one under the finger is
// named while it is down, and chosen when it lifts.

import { el, fill, set } from "../../common/dom.js";
import { createLayout } from "../../common/layout.js";
import { capital } from "../words.js";

// In units of the grid. Farther than this from every place, a touch means nothing.
const REACH = 3;
const SLIDE_PX = 6;
// Half the size of a card or bar, less a rim that belongs to the places around it.
const BODIES = { flat: [1.2, 1.5], high: [11.5, 0.9], odd: [1.6, 0.8], even: [1.6, 0.8] };

// `placements` are those of faro_hw.game.layout. Returns what createLayout does, and
// mark(placement), which leaves a ring on a place.
export function createLayoutPicker(placements, onPlace) {
  const layout = createLayout();
  const ring = layout.put(el("div", { class: "ring", hidden: true }), 0, 0);
  const caption = el("p", { class: "place-name" });
  let offered = placements;
  let marked = null;

  function under(event) {
    const { x, y } = layout.pointAt(event);
    const distance = (place) => {
      const [halfWidth, halfHeight] = BODIES[place.kind] ?? [0, 0];
      const [dx, dy] = [Math.abs(x - place.x), Math.abs(y - place.y)];
      return dx < halfWidth && dy < halfHeight ? 0 : Math.hypot(dx, dy);
    };
    const nearest = offered.reduce((best, place) =>
      distance(place) < distance(best) ? place : best,
    );
    return distance(nearest) <= REACH ? nearest : null;
  }

  function point(place) {
    ring.hidden = !place;
    if (place) layout.put(ring, place.x, place.y);
    fill(caption, place && capital(place.name));
    for (const spot of layout.element.querySelectorAll(".spot")) {
      spot.classList.toggle("covered", Boolean(place?.ranks.includes(spot.dataset.spot)));
    }
  }

  // A finger that slid gives no click, and one that did not must pass the double-touch check.
  let downOn;
  let slid = false;
  const choose = (place) => place && onPlace(place);
  set(layout.element, {
    onpointerdown: (event) => {
      [downOn, slid] = [event, false];
      point(under(event));
    },
    onpointermove: (event) => point(under(event)),
    onpointerup: (event) => {
      slid = Boolean(downOn) && Math.hypot(event.x - downOn.x, event.y - downOn.y) > SLIDE_PX;
      downOn = null;
      if (slid) choose(under(event));
    },
    onclick: (event) => slid || choose(under(event)),
    onpointerleave: () => point(marked),
  });

  function show(state, outcomes) {
    offered = placements.filter(
      ({ kind }) => state.rules.odd_even || !["odd", "even"].includes(kind),
    );
    layout.show(state, outcomes);
  }

  function mark(place) {
    marked = place;
    point(place);
  }

  return { ...layout, element: el("div", { class: "baize" }, layout.element, caption), show, mark };
}
