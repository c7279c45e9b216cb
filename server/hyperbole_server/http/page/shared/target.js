// What the cursor or the selection points at.

/** @import { Analysis, Extent, Flag, Sentence } from "./types.js" */
/**
 * A `passage` is a selection too long to be one phrase.
 * @typedef {Extent & { by: "flag" | "phrase" | "passage", flag?: Flag, sentence?: Sentence }} Target
 */

const MAX_PHRASE_WORDS = 20;

/** @param {Analysis} analysis @param {Extent} selection @returns {Target | null} */
export function targetOf({ text, flags, sentences }, { start, end }) {
  const selected = text.slice(start, end).trim();
  if (!selected) {
    const touched = flags.filter((flag) => flag.start <= start && start <= flag.end);
    const flag = touched.find(({ kind }) => kind === "hyperbole") ?? touched[0];
    const sentence = flag && sentences.find((one) => flag.start < one.end);
    return flag ? { start: flag.start, end: flag.end, by: "flag", flag, sentence } : null;
  }
  /** @param {Extent} other */
  const overlaps = (other) => other.start < end && start < other.end;
  const [sentence, another] = sentences.filter(overlaps);
  const long = another || selected === text.trim() || selected.split(/\s+/).length > MAX_PHRASE_WORDS;
  if (long) return { start, end, by: "passage" };
  return { start, end, by: "phrase", flag: flags.find(overlaps), sentence };
}

/** @param {Analysis} analysis @param {Target | null} target */
export function reasonFor({ text, flags }, target) {
  /** @param {Extent} extent */
  const quoted = ({ start, end }) => `“${text.slice(start, end)}”`;
  if (target?.by === "passage") return "You have selected more than a phrase.";
  if (target?.by === "phrase") return `Selected: ${quoted(target)}.`;
  if (target?.flag?.kind === "hyperbole") return `${quoted(target)} is overstated. ${target.flag.advice}`;
  if (target) return `${quoted(target)} is flat: it could be exaggerated.`;
  return flags.length ? `Flagged: ${flags.slice(0, 5).map(quoted).join(", ")}.` : "";
}
