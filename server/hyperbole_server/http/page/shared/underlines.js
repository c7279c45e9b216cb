// Underlines lie on a layer over the field, so the field's own content is never touched.

import { element, place } from "./dom.js";

/** @import { Field, Flag } from "./types.js" */

export class Underlines {
  element = element("div", { class: "underlines", "aria-hidden": "true" });

  /** @param {Field} field @param {Flag[]} flags @param {DOMRect} box What can be seen of the field. */
  show(field, flags, box = field.element.getBoundingClientRect()) {
    place(this.element, { left: box.left, top: box.top, width: box.width, height: box.height });
    const lines = field.rects(flags).flatMap((rects, i) => rects.map((rect) => ({ rect, kind: flags[i]?.kind })));
    while (this.element.children.length < lines.length) this.element.append(element("div"));
    for (const [i, node] of this.element.querySelectorAll("div").entries()) {
      const { rect, kind } = lines[i] ?? {};
      node.className = kind ?? "";
      if (!rect) continue;
      place(node, { left: rect.left - box.left, top: rect.top - box.top, width: rect.width, height: rect.height + 2 });
    }
  }
}
