// What is drawn over a page: underlines, a badge and the card, in a closed shadow root that the page cannot read.

import cardStyle from "#shared/card.css";
import { Card } from "#shared/card.js";
import { element, place } from "#shared/dom.js";
import { MODIFIER } from "#shared/keys.js";
import { Underlines } from "#shared/underlines.js";
import overlayStyle from "./overlay.css";

/** @import { Command, Field, View } from "#shared/types.js" */

const GAP = 8; // Pixels, as are the next.
const TOOLBAR = 44; // Sites show one over a selection.
const SHORT_FIELD = 160; // The card stays clear of a field up to this height, and of the phrase in a taller one.

/** What the boxes around a field let one see of it. @param {Element} field */
function visiblePart(field) {
  let { left, top, right, bottom } = field.getBoundingClientRect();
  for (let outer = field.parentElement; outer && outer !== document.body; outer = outer.parentElement) {
    if (getComputedStyle(outer).overflow === "visible") continue;
    const box = outer.getBoundingClientRect();
    [left, top] = [Math.max(left, box.left), Math.max(top, box.top)];
    [right, bottom] = [Math.min(right, box.right), Math.min(bottom, box.bottom)];
  }
  return new DOMRect(left, top, Math.max(0, right - left), Math.max(0, bottom - top));
}

export class Overlay {
  host = element("div", { popover: "manual", "data-hyperbole": "" }); // A popover lies above all else.
  twin = element("div");
  #underlines = new Underlines();
  #badge = element("button", { class: "badge", tabindex: "-1", "aria-label": "Hyperbole" }, "H");
  #card;

  /** @param {(command: Command) => void} obey @param {() => void} toggle */
  constructor(obey, toggle) {
    this.#card = new Card(obey, false);
    const parts = [this.twin, this.#underlines.element, this.#badge, this.#card.element];
    this.host.attachShadow({ mode: "closed" }).append(element("style", {}, cardStyle, overlayStyle), ...parts);
    this.#badge.addEventListener("click", toggle);
    this.host.addEventListener("mousedown", (event) => event.preventDefault()); // The field keeps the focus.
    for (const name of ["pointerdown", "pointerup", "mousedown", "mouseup", "click"]) {
      this.host.addEventListener(name, (event) => event.stopPropagation()); // Or a page may close its reply box.
    }
  }

  /** Outside a modal dialog, nothing can be clicked. @param {Element} field */
  attach(field) {
    (field.closest("dialog") ?? document.documentElement).append(this.host);
    this.host.showPopover();
  }

  /** @param {Field} field @param {View} view */
  show(field, view) {
    const box = visiblePart(field.element);
    this.#underlines.show(field, view.flags, box);
    this.#badge.hidden = !box.height || (view.score === null && !view.busy && !view.failed);
    this.#badge.className = `badge ${view.failed ? "failed" : view.busy ? "busy" : ""}`;
    this.#badge.title = view.failed ? view.status : `Hyperbole (${MODIFIER}+0)`;
    place(this.#badge, { left: box.right - 22, top: Math.max(0, box.top - 10) });
    this.#card.show(view);
    if (!view.open) return;
    const [phrase] = field.rects([view.target ?? field.selection() ?? { start: 0, end: 0 }]).flat();
    const { top, bottom } = box.height > SHORT_FIELD && phrase ? phrase : box;
    const selecting = view.target && !view.flags.some(({ start }) => start === view.target?.start);
    this.#placeCard(phrase?.left ?? box.left, { top: top - (selecting ? TOOLBAR : 0), bottom });
  }

  /** On the side that has more room. @param {number} left @param {{ top: number, bottom: number }} clear */
  #placeCard(left, clear) {
    const card = this.#card.element;
    const [above, below] = [clear.top - 2 * GAP, innerHeight - clear.bottom - 2 * GAP];
    place(card, { "max-height": Math.max(above, below, 100) });
    place(card, {
      left: Math.max(GAP, Math.min(left, document.documentElement.clientWidth - card.offsetWidth - GAP)),
      top: Math.max(0, above > below ? clear.top - GAP - card.offsetHeight : clear.bottom + GAP),
    });
  }
}
