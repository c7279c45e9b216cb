// Asking the HTTP back end. Whatever goes wrong becomes a sentence that a writer can act on.

import { Failure, sentence } from "./shared/questions.js";

/** @import { Ask } from "./shared/types.js" */

export class Locked extends Failure {}

/** A header carries bytes, and the server compares them with its token's UTF-8. @param {string} token */
const asBytes = (token) => String.fromCharCode(...new TextEncoder().encode(token.replace(/\p{Cc}/gu, "").trim()));

/** @param {number} status @param {unknown} detail */
function failureOf(status, detail) {
  if (status === 401) return new Locked("This server needs its token: enter it above.");
  if (status === 403) return new Failure("The server refuses this address: see its --allow-host and --allow-origin.");
  if (status === 409 && typeof detail === "string") return new Failure(sentence(detail));
  if (status === 413) return new Failure("This text is too long for the server.");
  if (status === 429) return new Failure("The server is busy. Trying again…", true);
  if (status === 500) return new Failure("The server failed on this text.");
  if (status >= 400 && status < 500) return new Failure("The server could not read this text.");
  return new Failure("The server is not answering. Trying again…", true);
}

/** @param {() => string} token @returns {Ask} */
export const server = (token) => async (route, body, signal) => {
  const headers = new Headers({ "Content-Type": "application/json" });
  if (token()) headers.set("Authorization", `Bearer ${asBytes(token())}`);
  const request = { method: "POST", headers, body: JSON.stringify(body), signal };
  const response = await fetch(`v1/${route}`, request).catch(() => null);
  const answer = await response?.json().catch(() => null); // A proxy's error page is not JSON.
  signal.throwIfAborted();
  if (response?.ok && answer) return answer;
  throw failureOf(response?.status ?? 0, answer?.detail);
};
