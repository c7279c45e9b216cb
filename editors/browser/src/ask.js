// A page's question to the engine, by way of the background script.

import { Failure } from "#shared/questions.js";

/** @type {import("#shared/types.js").Ask} */
export const ask = (route, body, signal) =>
  new Promise((resolve, reject) => {
    const port = chrome.runtime.connect();
    /** @param {() => void} settle */
    const finish = (settle) => {
      port.disconnect();
      settle();
    };
    port.onMessage.addListener(({ answer, error, passing }) =>
      finish(() => (error ? reject(new Failure(error, !!passing)) : resolve(answer))),
    );
    port.onDisconnect.addListener(() => reject(new Failure("The extension is restarting…", true)));
    signal.addEventListener("abort", () => finish(() => reject(signal.reason)));
    port.postMessage({ route, body });
  });
