// Passes questions from sites that are on to the engine. Pages have no way in: only our own scripts can connect.

import * as engine from "./engine.js";
import { followPermissions, isOn } from "./sites.js";

/** One port carries one question, so a closed port or tab withdraws it. @param {chrome.runtime.Port} port */
function serveQuestion(port) {
  let open = true;
  let withdraw = () => {};
  port.onDisconnect.addListener(() => {
    open = false;
    withdraw();
  });
  port.onMessage.addListener(async (question) => {
    const allowed = await isOn(port.sender?.origin);
    if (open && allowed) withdraw = engine.ask(question, (outcome) => port.postMessage(outcome));
    else if (open) port.postMessage({ error: "Hyperbole is off on this site." });
  });
}

/** @param {chrome.runtime.Port} port */
function servePopup(port) {
  /** @param {object} status */
  const tell = (status) => port.postMessage(status);
  engine.watchers.add(tell);
  port.onDisconnect.addListener(() => engine.watchers.delete(tell));
  port.onMessage.addListener(() => tell(engine.start()));
}

let following = Promise.resolve();
function follow() {
  following = following.then(followPermissions, followPermissions);
}

chrome.runtime.onConnect.addListener((port) =>
  port.sender?.url === chrome.runtime.getURL("popup.html") ? servePopup(port) : serveQuestion(port),
);
chrome.runtime.onMessage.addListener((_, sender, reply) => {
  isOn(sender.origin).then(reply);
  return true; // The reply comes later.
});
chrome.runtime.onInstalled.addListener(follow);
chrome.runtime.onStartup.addListener(follow);
chrome.permissions.onAdded.addListener(follow);
chrome.permissions.onRemoved.addListener(follow);
