// A textarea as a field. It tells nobody where its words are, so they are measured in a hidden twin.

import { element, place, setText } from "./dom.js";
import { applied, caretAfter } from "./edits.js";

/** @import { Edit, Extent, Field } from "./types.js" */

const LAYOUT =
  /^(font-|padding-|text-(align|indent|transform|wrap)|white-space|word-|line-|letter-|overflow-wrap|tab-|direction)/;

/** @implements {Field} */
export class Textarea {
  #twin;

  /** @param {HTMLTextAreaElement} textarea @param {HTMLElement} twin An empty element that may be filled and styled. */
  constructor(textarea, twin = document.body.appendChild(element("div"))) {
    this.element = textarea;
    this.#twin = twin;
    Object.assign(twin.style, { position: "fixed", visibility: "hidden", boxSizing: "border-box" });
  }

  read() {
    return this.element.value;
  }

  selection() {
    return { start: this.element.selectionStart, end: this.element.selectionEnd };
  }

  /** @param {Extent[]} extents */
  rects(extents) {
    const [area, twin] = [this.element, this.#twin];
    setText(twin, extents.length ? area.value : "");
    if (!extents.length) return [];
    const [style, box] = [getComputedStyle(area), area.getBoundingClientRect()];
    for (const name of style) if (LAYOUT.test(name)) twin.style.setProperty(name, style.getPropertyValue(name));
    const [left, top] = [box.left + area.clientLeft - area.scrollLeft, box.top + area.clientTop - area.scrollTop];
    place(twin, { left, top, width: box.width - (area.offsetWidth - area.clientWidth) });
    return extents.map(({ start, end }) => {
      const range = new Range();
      range.setStart(twin.firstChild ?? twin, start);
      range.setEnd(twin.firstChild ?? twin, end);
      return [...range.getClientRects()];
    });
  }

  /** @param {Edit[]} edits */
  allows(edits) {
    const { maxLength, readOnly, value } = this.element;
    return !readOnly && (maxLength < 0 || applied(value, edits).length <= maxLength);
  }

  /** @param {Edit[]} edits */
  async write(edits) {
    const area = this.element;
    const [start, end] = [edits[0]?.start ?? 0, edits.at(-1)?.end ?? 0];
    const [caret, words] = [
      caretAfter(area.selectionEnd, edits),
      applied(area.value.slice(0, end), edits).slice(start),
    ];
    area.focus();
    area.setSelectionRange(start, end);
    document.execCommand("insertText", false, words); // The only way that keeps the history, and that React notices.
    area.setSelectionRange(caret, caret);
  }
}
