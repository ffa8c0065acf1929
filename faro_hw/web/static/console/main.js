// Shows the sign-in or the console, whichever the session calls for.

import { fill, whenChanged } from "../common/dom.js";
import { actAs } from "./api/command_queue.js";
import { get } from "./api/requests.js";
import { openFrame } from "./frame.js";
import { drawSignIn } from "./signin.js";
import { ignoreDoubleTouches } from "./widgets/controls.js";

const SESSION_CHECK_MS = 3000;

const page = document.getElementById("page");
let frame = null;
let newestCheck;

const showSession = whenChanged(({ operator, ...open }) => {
  frame?.close();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  actAs(operator?.badge ?? null);
  frame = operator ? openFrame(open.table, operator, checkSession) : null;
  fill(page, frame?.element ?? drawSignIn(open, checkSession));
});

async function checkSession() {
  const check = get("session");
  newestCheck = check;
  try {
    const { warning, ...session } = await check;
    if (check !== newestCheck) return;
    showSession(session);
    frame?.warn(warning);
  } catch (refusal) {
    if (refusal.status === undefined) throw refusal;
    // An open console says for itself that the table is lost.
    if (refusal.status !== 0 || !frame) showSession({ problem: refusal.message });
  }
}

async function keepChecking() {
  if (!document.hidden) await checkSession();
  setTimeout(keepChecking, SESSION_CHECK_MS);
}

ignoreDoubleTouches();
checkSession().then(() => setTimeout(keepChecking, SESSION_CHECK_MS));
