// Runs in each frame of a site that has been switched on, and stops as soon as it is switched off.

import { Companion } from "./companion.js";

/** @type {Companion | null} */
let companion = null;

async function followSwitch() {
  const on = await chrome.runtime.sendMessage("am I on?").catch(() => false);
  if (!on) companion?.stop();
  companion = on ? (companion ?? new Companion()) : null;
}

// Each change of the permissions injects this again. The mark is in the extension's own world, unseen by the page.
if (!Reflect.has(globalThis, "hyperboleRuns")) {
  Reflect.set(globalThis, "hyperboleRuns", true);
  chrome.runtime.onMessage.addListener(() => void followSwitch());
  addEventListener("pageshow", (event) => event.persisted && followSwitch());
  followSwitch();
}
