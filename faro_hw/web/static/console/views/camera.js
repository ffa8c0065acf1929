// The live picture, with the window drawn on it and a handle on each corner.

import { el, set, svg } from "../../common/dom.js";
import { address } from "../api/requests.js";
import { button } from "../widgets/controls.js";

// Where the handles start while no window has been found, as shares of the picture.
const SUGGESTED = [
  [0.35, 0.2],
  [0.65, 0.2],
  [0.65, 0.8],
  [0.35, 0.8],
];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// Corners are in the camera's pixels. `onMoved(corners)` resolves once the table has answered.
// Returns the element, show(status, movable), and refresh(), which resolves with the next picture.
export function createCamera(onMoved) {
  const picture = el("img", { alt: "What the camera sees" });
  const outline = svg("polygon");
  const overlay = svg("svg", { preserveAspectRatio: "none", "aria-hidden": "true" }, outline);
  const handles = SUGGESTED.map((_, index) => createHandle(index));
  const element = el("div", { class: "camera" }, picture, overlay, handles);
  let size;
  let corners;
  let pointer;
  let dragging = false;
  let saving = 0;

  function createHandle(index) {
    return button(null, null, {
      class: "corner",
      "aria-label": `Corner ${index + 1} of the window`,
      onpointerdown(event) {
        [dragging, pointer] = [true, event];
        event.target.setPointerCapture(event.pointerId);
      },
      onpointermove(event) {
        if (!event.target.hasPointerCapture(event.pointerId)) return;
        // By the distance moved, so that a finger need not cover the very corner.
        const scale = size[0] / element.getBoundingClientRect().width;
        move(index, (event.x - pointer.x) * scale, (event.y - pointer.y) * scale);
        pointer = event;
      },
      onlostpointercapture: save,
      onkeydown(event) {
        if (!(event.key in ARROWS)) return;
        event.preventDefault();
        dragging = true;
        move(index, ...ARROWS[event.key]);
      },
      onkeyup: (event) => event.key in ARROWS && save(),
    });
  }

  function move(index, ...steps) {
    corners[index] = corners[index].map((at, axis) =>
      Math.min(Math.max(at + steps[axis], 0), size[axis]),
    );
    draw();
  }

  async function save() {
    dragging = false;
    saving += 1;
    await onMoved(corners);
    saving -= 1;
  }

  function draw() {
    set(overlay, { viewBox: `0 0 ${size.join(" ")}` });
    set(outline, { points: corners.join(" ") });
    handles.forEach((handle, index) => {
      const [left, top] = corners[index].map((at, axis) => `${(100 * at) / size[axis]}%`);
      set(handle, { style: { left, top } });
    });
  }

  function show(status, movable) {
    set(element, { hidden: !status.size, "data-unfound": !status.corners });
    if (!status.size || dragging || saving) return;
    size = status.size;
    corners =
      status.corners ?? SUGGESTED.map((shares) => shares.map((share, axis) => share * size[axis]));
    for (const handle of handles) handle.hidden = !movable;
    set(overlay, { hidden: !movable && !status.corners });
    draw();
  }

  const refresh = () =>
    new Promise((done) =>
      set(picture, {
        onload: done,
        onerror: done,
        src: address("setup/picture", { at: Date.now() }),
      }),
    );

  return { element, show, refresh };
}
