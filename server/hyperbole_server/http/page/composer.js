// The composer: the extension's assistant and card, around a textarea, with the HTTP back end for an engine.

import { Locked, server } from "./server.js";
import { Assistant } from "./shared/assistant.js";
import { Card } from "./shared/card.js";
import { setText } from "./shared/dom.js";
import { commandOf } from "./shared/keys.js";
import { Failure } from "./shared/questions.js";
import { Textarea } from "./shared/textarea.js";
import { Underlines } from "./shared/underlines.js";

/** @import { Ask } from "./shared/types.js" */

const DRAFT = "hyperbole draft"; // In the tab's own storage, which ends with the tab.

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const message = /** @type {HTMLTextAreaElement} */ (byId("message"));
const tokenBox = /** @type {HTMLInputElement} */ (byId("token"));
const [unlock, verdict, copy] = [byId("unlock"), byId("verdict"), byId("copy")];

let token = "";
const post = server(() => token);

/** @type {Ask} */
const ask = (route, body, signal) =>
  post(route, body, signal).catch((error) => {
    if (error instanceof Locked) unlock.hidden = false;
    throw error;
  });

const field = new Textarea(message);
const underlines = new Underlines();
const card = new Card((command) => assistant.obey(command), true);
const assistant = new Assistant(field, ask, (view) => {
  card.show(view);
  underlines.show(field, view.flags);
});

/** The cursor goes back to the message only once the token is known to be right. @param {Event} event */
async function tryToken(event) {
  event.preventDefault();
  token = tokenBox.value;
  setText(verdict, "Checking…");
  try {
    await post("score", { text: "" }, AbortSignal.timeout(20_000));
  } catch (error) {
    const cause = error instanceof Failure ? error.message : "The server is not answering.";
    setText(verdict, error instanceof Locked ? "That token is wrong." : cause);
    tokenBox.focus();
    tokenBox.select();
    return;
  }
  setText(verdict, "");
  unlock.hidden = true;
  message.focus();
  assistant.refresh();
}

/** `navigator.clipboard` is absent where the page comes from another computer without TLS. */
function copyMessage() {
  const { start, end } = field.selection();
  message.focus();
  message.select();
  setText(copy, document.execCommand("copy") ? "Copied" : "Not copied");
  message.setSelectionRange(start, end);
}

/** A browser may be set to refuse storage, and the composer works without. @param {(tab: Storage) => void} use */
function withStorage(use) {
  try {
    use(sessionStorage);
  } catch {
    byId("kept").hidden = true;
  }
}

byId("card").append(card.element, underlines.element);
unlock.addEventListener("submit", tryToken);
copy.addEventListener("click", copyMessage);
message.addEventListener("input", () => {
  withStorage((tab) => tab.setItem(DRAFT, message.value));
  setText(copy, "Copy");
  assistant.soon();
});
message.addEventListener("selectionchange", () => assistant.soon());
for (const name of ["scroll", "resize"]) addEventListener(name, () => assistant.look(), true);
new ResizeObserver(() => assistant.look()).observe(document.body);
addEventListener("keydown", (event) => {
  const command = commandOf(event, assistant.view);
  if (!command) return;
  event.preventDefault();
  if (!event.repeat) assistant.obey(command);
});

withStorage((tab) => {
  message.value ||= tab.getItem(DRAFT) ?? "";
});
message.focus();
assistant.mode = "open";
assistant.refresh();
ask("score", { text: "" }, AbortSignal.timeout(20_000)).catch(() => {}); // Shows at once whether a token is needed.
