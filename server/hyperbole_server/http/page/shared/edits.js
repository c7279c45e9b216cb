// Offsets and edits of a string.

/** @import { Edit, Extent, Ranged } from "./types.js" */

/**
 * @template {Ranged} T
 * @param {T} record
 * @returns {T & Extent}
 */
export const inUnits = (record) => ({ ...record, start: record.start_utf16, end: record.end_utf16 });

/** The engine is asked in code points. @param {string} text @param {Extent} extent @returns {Extent} */
export const inPoints = (text, { start, end }) => ({
  start: [...text.slice(0, start)].length,
  end: [...text.slice(0, end)].length,
});

/** @param {string} text @param {Edit[]} edits In order. */
export const applied = (text, edits) =>
  edits.reduceRight((done, edit) => done.slice(0, edit.start) + edit.replacement + done.slice(edit.end), text);

/** Where a caret is after the edits; one inside an edit comes after it. @param {number} offset @param {Edit[]} edits */
export const caretAfter = (offset, edits) =>
  edits.reduceRight(
    (at, { start, end, replacement }) => (offset < start ? at : Math.max(at, end) + replacement.length - (end - start)),
    offset,
  );

/**
 * The extents that a change of the text has left whole, where they are now.
 * @template {Extent} T
 * @param {T[]} extents @param {string} before @param {string} after
 */
export function surviving(extents, before, after) {
  const shortest = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shortest && before[head] === after[head]) head++;
  while (tail < shortest - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const growth = after.length - before.length;
  return extents.flatMap((extent) => {
    if (extent.end <= head) return [extent];
    const moved = { ...extent, start: extent.start + growth, end: extent.end + growth };
    const whole = after.slice(moved.start, moved.end) === before.slice(extent.start, extent.end);
    return whole && extent.end > before.length - tail ? [moved] : [];
  });
}
