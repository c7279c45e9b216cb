// The one connection to the engine's process, which the browser starts on demand and which ends itself when idle.

import { sentence } from "#shared/questions.js";
import { explain } from "./status.js";

/** @import { Status } from "./status.js" */
/** @typedef {{ answer: unknown } | { error: string, passing?: boolean }} Outcome */

const HOST = "hyperbole.engine";
const NOT_REGISTERED = /not found|no such native application|forbidden/i;
const REST = 30_000; // Milliseconds after a failure in which typing does not start the engine again.

/** @type {chrome.runtime.Port | null} */ let port = null;
/** @type {Status} */ let status = { state: "starting" };
/** @type {Map<number, (outcome: Outcome) => void>} */ const waiting = new Map();
/** @type {Set<(status: Status) => void>} */ export const watchers = new Set();
let asked = 0;
let crashedAt = -Infinity;
let failedAt = -Infinity;

/** @param {Outcome} outcome */
function answerAll(outcome) {
  for (const reply of waiting.values()) reply(outcome);
  waiting.clear();
}

const unavailable = () => ({ error: explain(status), passing: status.state === "downloading" });

/** @param {Status} now */
function become(now) {
  status = now;
  if (now.state === "failed") failedAt = Date.now();
  if (!["starting", "ready"].includes(now.state)) answerAll(unavailable());
  for (const watcher of watchers) watcher(now);
}

/** @param {{ id: number, answer?: unknown, error?: string } | Status} message */
function receive(message) {
  if ("state" in message) return become(message);
  waiting.get(message.id)?.(message.error ? { error: sentence(message.error) } : { answer: message.answer });
  waiting.delete(message.id);
}

/** @param {chrome.runtime.Port & { error?: Error }} closed Firefox puts the error there. */
function disconnected(closed) {
  const cause = (closed.error ?? chrome.runtime.lastError)?.message ?? "";
  port = null;
  if (status.state === "ready") {
    if (!waiting.size) return; // It was idle.
    if (Date.now() - crashedAt < REST)
      become({ state: "failed", detail: "it keeps stopping, perhaps for lack of memory" });
    else answerAll({ error: "The engine stopped. Starting it again…", passing: true });
    crashedAt = Date.now();
  } else if (NOT_REGISTERED.test(cause)) become({ state: "missing" });
  else if (status.state !== "failed") {
    become({ state: "failed", detail: "it ended as it started. Run “hyperbole browser install” again" });
  }
}

/** Start the engine unless it is running. */
export function start() {
  if (!port) {
    port = chrome.runtime.connectNative(HOST);
    port.onMessage.addListener(receive);
    port.onDisconnect.addListener(disconnected);
    become({ state: "starting" });
  }
  return status;
}

/**
 * @param {{ route: string, body: object }} question @param {(outcome: Outcome) => void} reply
 * @returns {() => void} Withdraws the question.
 */
export function ask({ route, body }, reply) {
  if (status.state !== "failed" || Date.now() - failedAt > REST) start();
  const id = ++asked;
  if (["starting", "ready"].includes(status.state)) {
    waiting.set(id, reply);
    port?.postMessage({ id, route, body });
  } else reply(unavailable());
  return () => waiting.delete(id) && port?.postMessage({ cancel: id });
}
