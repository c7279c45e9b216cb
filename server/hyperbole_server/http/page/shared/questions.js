// The three questions to the engine, with its answers in the writer's terms.

import { inPoints, inUnits } from "./edits.js";

/** @import { Analysis, Ask, Edit, Extent, Field, Level, Offer } from "./types.js" */
/** @typedef {{ offers: Offer[], status: string }} Reply */

const MAX_CHARACTERS = 20_000;
const WOULD_DAMAGE = "a rewrite there would disturb formatting, a mention or the field's limit";

/** Its message is for the writer. If it is `passing`, the same question is worth asking again. */
export class Failure extends Error {
  /** @param {string} message */
  constructor(message, passing = false) {
    super(message);
    this.passing = passing;
  }
}

/** The engine's notices and errors have no capital and no full stop. @param {string} clause */
export const sentence = (clause) => `${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`;

/** @param {Ask} ask @param {string} text @param {AbortSignal} signal @returns {Promise<Analysis>} */
export async function analyse(ask, text, signal) {
  if (text.length > MAX_CHARACTERS) throw new Failure("This text is too long: the limit is 20,000 characters.");
  const { score, spans, sentences } = await ask("score", { text: text.toWellFormed() }, signal);
  return { text, score, flags: spans.map(inUnits), sentences: sentences.map(inUnits) };
}

/**
 * For a phrase or, with none, wherever the engine likes.
 * @param {Ask} ask @param {Field} field
 * @param {{ text: string, level: Level, phrase: Extent | null, recent: string[] }} wish @param {AbortSignal} signal
 * @returns {Promise<Reply>}
 */
export async function suggest(ask, field, { text, level, phrase, recent }, signal) {
  const span = phrase && inPoints(text, phrase);
  const { suggestions, notice } = await ask("suggest", { text: text.toWellFormed(), level, recent, span }, signal);
  const edits = suggestions.map(inUnits).filter((edit) => field.allows([edit]));
  const offers = edits.map((edit) => ({ text, edits: [edit], whole: false }));
  if (!offers.length) return { offers, status: `Nothing to suggest: ${suggestions.length ? WOULD_DAMAGE : notice}.` };
  return { offers, status: `${offers.length} rewrite${offers.length > 1 ? "s" : ""}${notice ? `; ${notice}` : ""}.` };
}

/**
 * All of the text is sent even for a part, since the rest may be a reason for restraint.
 * @param {Ask} ask @param {Field} field
 * @param {{ text: string, level: Level, part: Extent }} wish @param {AbortSignal} signal
 * @returns {Promise<Reply>}
 */
export async function revise(ask, field, { text, level, part }, signal) {
  const density = level === "plain" ? "all" : "sentence";
  const answer = await ask("rewrite", { text: text.toWellFormed(), level, density }, signal);
  /** @type {Edit[]} */
  const edits = [];
  const left = answer.left.filter(({ phrase }) => text.slice(part.start, part.end).includes(phrase));
  for (const edit of answer.edits.map(inUnits).filter(({ start, end }) => part.start <= start && end <= part.end)) {
    if (field.allows([...edits, edit])) edits.push(edit);
    else left.push({ phrase: text.slice(edit.start, edit.end), reason: WOULD_DAMAGE });
  }
  const named = left.slice(0, 3).map(({ phrase, reason }) => `“${phrase}” (${reason})`);
  const more = left.length > named.length ? `, and ${left.length - named.length} more` : "";
  const outcome = edits.length ? "A preview: nothing changes until you take it." : "Nothing to change.";
  return {
    offers: edits.length ? [{ text, edits, whole: true }] : [],
    status: left.length ? `${outcome} Left for you: ${named.join(", ")}${more}.` : outcome,
  };
}
