// A contenteditable element as a field, whichever editor runs it.

import { applied, caretAfter } from "#shared/edits.js";
import { flatten, offsetOf } from "./flatten.js";
import { select, selectionIn, typeOver, undoTogether } from "./typist.js";

/** @import { Edit, Extent, Field } from "#shared/types.js" */
/** @import { Run } from "./flatten.js" */

const SETTLE = { tries: 20, pause: 15 }; // An editor may draw its change a little later.

/** @param {Run[]} runs @param {Extent} extent */
const touching = (runs, { start, end }) => runs.filter((run) => run.start < end && start < run.end);

/** @param {Run[]} runs @param {Extent} extent */
function rangeOf(runs, extent) {
  const [range, inside] = [new Range(), touching(runs, extent)];
  const [first, last] = [inside[0], inside.at(-1)];
  if (!first || !last) return range;
  range.setStart(first.node, Math.max(0, extent.start - first.start));
  range.setEnd(last.node, Math.min(extent.end, last.end) - last.start);
  return range;
}

/** @implements {Field} */
export class Rich {
  #lastRewrite = new AbortController();
  #switchedOff;

  /** @param {HTMLElement} element @param {AbortSignal} switchedOff */
  constructor(element, switchedOff) {
    this.element = element;
    this.#switchedOff = switchedOff;
  }

  read() {
    return flatten(this.element).text;
  }

  selection() {
    const selection = selectionIn(this.element);
    const range = selection?.rangeCount ? selection.getRangeAt(0) : null;
    if (!range || !this.element.contains(range.commonAncestorContainer)) return null;
    const { runs } = flatten(this.element);
    return {
      start: offsetOf(runs, range.startContainer, range.startOffset),
      end: offsetOf(runs, range.endContainer, range.endOffset),
    };
  }

  /** @param {Extent[]} extents */
  rects(extents) {
    const { runs } = extents.length ? flatten(this.element) : { runs: [] };
    return extents.map((extent) =>
      touching(runs, extent).flatMap((run) => [...rangeOf([run], extent).getClientRects()]),
    );
  }

  /** An edit must lie in plain text of one formatting, with nothing between its nodes. @param {Edit[]} edits */
  allows(edits) {
    const { runs } = flatten(this.element);
    return edits.every((edit) => {
      const inside = touching(runs, edit);
      const covered = (inside[0]?.start ?? Infinity) <= edit.start && edit.end <= (inside.at(-1)?.end ?? 0);
      return covered && inside.every(({ node }, i) => !i || inside[i - 1]?.node.nextSibling === node);
    });
  }

  /** From the last, so that none moves the next, and no further than the editor follows. @param {Edit[]} edits */
  async write(edits) {
    this.#lastRewrite.abort();
    this.#lastRewrite = new AbortController();
    const [stages, caret] = [[this.read()], this.selection()?.end];
    for (const edit of edits.toReversed()) {
      const { text, runs } = flatten(this.element);
      const expected = applied(text, [edit]);
      typeOver(this.element, rangeOf(runs, edit), edit.replacement);
      if (!(await this.#becomes(expected))) break;
      stages.push(expected);
    }
    if (caret !== undefined && stages.length > edits.length) this.#putCaret(caretAfter(caret, edits));
    const until = AbortSignal.any([this.#switchedOff, this.#lastRewrite.signal]);
    if (stages.length > 2) undoTogether(this.element, () => this.read(), stages, until);
  }

  /** @param {number} offset */
  #putCaret(offset) {
    const run = flatten(this.element).runs.findLast(({ start }) => start <= offset);
    if (!run) return;
    const point = new Range();
    point.setStart(run.node, Math.min(offset - run.start, run.node.length));
    select(this.element, point);
  }

  /** @param {string} expected */
  async #becomes(expected) {
    for (let tries = SETTLE.tries; tries; tries--) {
      await new Promise((resolve) => setTimeout(resolve, SETTLE.pause));
      if (this.read() === expected) return true;
    }
    return false;
  }
}
