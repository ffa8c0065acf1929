// Set-up: the live picture and advice on it, practice reads, metering, and the named packs.

import { drawCard, spoken } from "../../common/card.js";
import { el, fill, refill } from "../../common/dom.js";
import { setMode } from "../api/actions.js";
import { get, post } from "../api/requests.js";
import { button, choice, hint, panel, row, stack, toastRefusal } from "../widgets/controls.js";
import { askText, confirmed } from "../widgets/dialogs.js";
import { capital } from "../words.js";
import { resumeButton } from "./bank.js";
import { createCamera } from "./camera.js";
import { drawEnrolling } from "./enrolling.js";

const BETWEEN_PICTURES_MS = 300;
const METERING_MS = 120000;
const NO_CARD = { unknown: "A face that it cannot read.", empty: "The box is empty." };

export function createSetup(operator) {
  const camera = createCamera((corners) => change({ do: "set_corners", corners }));
  const advice = stack();
  const [entry, work, exposure, packs] = [el("div"), el("div"), el("div"), el("div")];
  const left = stack(panel("Camera", camera.element, advice));
  const right = stack(entry, work, exposure, packs);
  const columns = el("div", { class: "columns wide-first" }, left, right);
  const element = el("div");
  let latest;
  let status;
  let newestRequest;
  let visit = null;
  let metering = false;

  // Resolves to the table's answer, or to undefined after a refusal.
  async function change(body, timeoutMs) {
    const answer = await post("setup/changes", body, timeoutMs).catch(toastRefusal);
    await update();
    return answer;
  }

  async function update() {
    const request = get("setup");
    newestRequest = request;
    // The foot of the page says so when the table does not answer.
    const answer = await request.catch((refusal) => refusal.status && toastRefusal(refusal));
    if (request !== newestRequest || !answer) return;
    status = answer;
    draw();
  }

  async function enter() {
    const thisVisit = Symbol();
    visit = thisVisit;
    while (visit === thisVisit && status?.camera !== null) {
      if (!document.hidden) await Promise.all([update(), status?.camera.size && camera.refresh()]);
      await new Promise((wake) => setTimeout(wake, BETWEEN_PICTURES_MS));
    }
  }

  const showFitted = refill(element, (fitted) => {
    const words =
      "This table has no camera, so cases are kept by hand. To add one, run it with --camera.";
    return fitted ? columns : panel("No camera", el("p", {}, words));
  });

  const findAgain = row(
    button("Find the window again", () => change({ do: "set_corners", corners: null })),
    hint("Or drag each ring to a corner of the window."),
  );
  const [sentences, dropped] = [el("ul", { class: "advice" }), hint()];
  fill(advice, sentences, findAgain, dropped);

  const showEntry = refill(entry, (settingUp, dealing, enrolling) => {
    const entering = button("Enter set-up", () => setMode("setup"), {
      class: "primary",
      disabled: dealing,
    });
    const words = settingUp
      ? "No deal is made until you leave."
      : "The window and the pack are changed between deals.";
    return !enrolling && panel("Set-up", hint(words), settingUp ? resumeButton(operator, () => latest) : entering);
  });

  const showWork = refill(work, (enrolling, practice) =>
    enrolling ? drawEnrolling(enrolling, change) : practice && drawPractice(practice.window),
  );

  const showExposure = refill(exposure, (metered, changeable, busy) => {
    const disabled = !changeable || busy;
    const offer = "With a card in the window, metering fixes the exposure, focus and colour on it.";
    const words = busy ? "Metering. Keep hands out of the picture." : metered?.words;
    const buttons = row(
      button("Meter on this card", meter, { disabled }),
      metered?.fixed &&
        button("Back to automatic", () => change({ do: "forget_metering" }), { disabled }),
    );
    return metered && panel("Exposure and focus", el("p", {}, words), hint(offer), buttons);
  });

  async function meter() {
    metering = true;
    draw();
    await change({ do: "meter" }, METERING_MS);
    metering = false;
    draw();
  }

  const showPacks = refill(packs, (names, inUse, changeable) => {
    const disabled = !changeable;
    function drawPack(name) {
      const chosen = name === inUse;
      const label = [
        el("bdi", {}, name ?? "The built-in reader"),
        chosen && el("small", {}, " (in use)"),
      ];
      const removing =
        name !== null && !chosen && button("Remove", () => remove(name), { disabled });
      return el(
        "div",
        { class: "pack" },
        choice(label, chosen, () => change({ do: "choose_pack", name }), { disabled }),
        removing,
      );
    }
    const fromSettings =
      inUse && !names.includes(inUse) && hint(`In use: ${inUse}, from the settings.`);
    const enrolls = row(
      button("Enroll a sorted pack", () => enroll(false), { disabled }),
      button("Enroll a shuffled pack", () => enroll(true), { disabled }),
    );
    return panel("Packs", [null, ...names].map(drawPack), fromSettings, enrolls);
  });

  async function enroll(shuffled) {
    const name = await askText("Enroll a pack", "A name for it, such as Red backs", "Start");
    if (name) await change({ do: "enroll", name, shuffled });
  }

  async function remove(name) {
    const words =
      "To use it again you would have to enroll it again. Past deals keep their own copy.";
    if (await confirmed(`Remove ${name}`, words, "Remove it"))
      await change({ do: "remove_pack", name });
  }

  function draw() {
    if (!latest || !status) return;
    const { table } = latest;
    showFitted(Boolean(status.camera));
    if (!status.camera) return;
    const { camera: cameraStatus, enrolling } = status;
    const settingUp = table.mode === "setup";
    const changeable = settingUp && !enrolling;
    camera.show(cameraStatus, changeable);
    findAgain.hidden = !changeable;
    const said = cameraStatus.advice.length ? cameraStatus.advice : ["Aim, focus and light are good."];
    fill(
      sentences,
      said.map((words) => el("li", { class: cameraStatus.advice.length > 0 && "problem" }, words)),
    );
    fill(dropped, `Frames dropped since the start: ${cameraStatus.dropped}`);
    showEntry(settingUp, table.dealing, Boolean(enrolling));
    showWork(enrolling, changeable && { window: table.window });
    exposure.hidden = Boolean(enrolling) || !status.metering;
    showExposure(status.metering, changeable, metering);
    packs.hidden = Boolean(enrolling);
    showPacks(status.packs, status.in_use, changeable);
  }

  function show(values) {
    latest = values;
    draw();
  }

  return { element, show, enter, leave: () => (visit = null) };
}

function drawPractice(face) {
  const read =
    face?.card && `${capital(spoken(face.card))}, confidence ${face.confidence.toFixed(2)}.`;
  const words = read || NO_CARD[face?.shows] || "Waiting for the window to settle.";
  const reading = el(
    "div",
    { class: "reading", role: "status" },
    drawCard(face?.card),
    el("p", {}, words),
  );
  return panel(
    "Practice",
    reading,
    hint("Pull some cards to see how they are read. Nothing is counted."),
  );
}
