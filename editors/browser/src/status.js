// The engine's states, and what the writer is told of each.

/** @typedef {{ state: "starting" | "downloading" | "ready" | "missing" | "failed", detail?: string }} Status */

/** @param {Status} status */
export const explain = ({ state, detail }) =>
  ({
    starting: "The engine is starting…",
    downloading: `The engine is setting up its models, which happens once. ${detail}.`,
    ready: "The engine is ready.",
    missing: "The engine is missing. Install Hyperbole, and run “hyperbole browser install” in a terminal.",
    failed: `The engine failed: ${detail}.`,
  })[state];
