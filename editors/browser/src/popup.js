// The toolbar's popup: the switch for this site, and the engine's state.

import { MODIFIER } from "#shared/keys.js";
import { isOn, patternOf } from "./sites.js";
import { explain } from "./status.js";

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const toggle = /** @type {HTMLInputElement} */ (byId("on"));

async function showSite() {
  const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
  const pattern = patternOf(tab?.url);
  if (!pattern) return;
  byId("site").textContent = `Use on ${new URL(pattern).hostname}`;
  toggle.checked = await isOn(pattern);
  toggle.disabled = false;
  toggle.addEventListener("change", async () => {
    await chrome.permissions[toggle.checked ? "request" : "remove"]({ origins: [pattern] }).catch(() => {});
    toggle.checked = await isOn(pattern); // The writer may have said no.
  });
}

/** A port of its own each time, since the browser may have put the background script to sleep. */
function startEngine() {
  const port = chrome.runtime.connect();
  port.onMessage.addListener((status) => {
    byId("status").textContent = explain(status);
    byId("again").hidden = !["missing", "failed"].includes(status.state);
  });
  port.postMessage("start");
}

byId("again").addEventListener("click", startEngine);
byId("key").textContent = `${MODIFIER}+0`;
startEngine();
showSite();
