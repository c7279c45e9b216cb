// The card: the reason, the score, the level dial and the rewrites.

import { element, setText } from "./dom.js";
import { LEVELS, MODIFIER, turned } from "./keys.js";

/** @import { Command, Offer, View } from "./types.js" */

const BEFORE = /(?:\S+ ){0,3}\S*$/; // The few words that are shown on each side of a phrase.
const AFTER = /^\S*(?: \S+){0,2}/;

/** A rich editor's mentions and links are read between backticks, as code is. @param {string} [text] */
const context = (text = "") => text.split(/`([^`\n]+)`/).map((part, i) => (i % 2 ? element("code", {}, part) : part));

/** What goes and what comes, in its context. @param {Offer} offer */
function difference({ text, edits, whole }) {
  let at = 0;
  const parts = edits.flatMap(({ start, end, replacement }) => {
    const before = whole ? text.slice(at, start) : BEFORE.exec(text.slice(Math.max(0, start - 60), start))?.[0];
    at = end;
    return [...context(before), element("del", {}, text.slice(start, end)), " ", element("ins", {}, replacement)];
  });
  const after = whole ? text.slice(at) : AFTER.exec(text.slice(at))?.[0];
  return element("span", { class: "difference" }, ...parts, ...context(after));
}

export class Card {
  #reason = element("p", { class: "reason" });
  #meter = element("meter", { "aria-label": "Likelihood of exaggeration" });
  #percent = element("span");
  #status = element("p", { role: "status" });
  #list = element("ol", { "aria-label": "Rewrites" });
  /** @type {Offer[]} */ #offers = [];
  #levels;
  #wholes;
  #obey;
  #tabIndex;

  /** @param {(command: Command) => void} obey @param {boolean} tabbable */
  constructor(obey, tabbable) {
    this.#obey = obey;
    this.#tabIndex = tabbable ? "0" : "-1";
    this.#levels = LEVELS.map((level, i) => {
      const title = level === "plain" ? "Tone an overstatement down" : `Exaggerate: ${level}`;
      const button = this.#button({ level }, { role: "radio", title }, level);
      button.addEventListener("keydown", (event) => {
        const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
        if (!by) return;
        this.#levels[i + by]?.focus();
        obey(turned(level, by));
      });
      return button;
    });
    this.#wholes = [this.#keyed({ whole: "down" }, 9), this.#keyed({ whole: "up" }, 8)];
    const dial = element("div", { role: "radiogroup", "aria-label": "Level" }, ...this.#levels);
    const score = element("span", { class: "score", title: "Likelihood of exaggeration" }, this.#meter, this.#percent);
    const hint = `Hold ${MODIFIER} and press a number; comma and full stop turn the dial. “plain” tones down.`;
    this.element = element(
      "section",
      { class: "card", "aria-label": "Hyperbole" },
      element("header", {}, dial, score),
      this.#reason,
      this.#list,
      this.#status,
      element("footer", {}, ...this.#wholes),
      element("p", { class: "hint" }, hint),
    );
    this.element.addEventListener("mousedown", (event) => event.preventDefault()); // The field keeps the focus.
  }

  /** @param {Command} command @param {Record<string, string>} attributes @param {(Node | string)[]} children */
  #button(command, attributes, ...children) {
    const button = element("button", { type: "button", tabindex: this.#tabIndex, ...attributes }, ...children);
    button.addEventListener("click", () => this.#obey(command));
    return button;
  }

  /** @param {Command} command @param {number} digit */
  #keyed(command, digit, label = element("span")) {
    const key = element("kbd", { "aria-hidden": "true" }, `${digit}`);
    return this.#button(command, { "aria-keyshortcuts": `${MODIFIER}+${digit}` }, key, label);
  }

  /** @param {View} view */
  show({ open, busy, failed, score, level, reason, status, offers, selected }) {
    this.element.hidden = !open;
    this.element.classList.toggle("failed", failed);
    this.element.classList.toggle("busy", busy);
    this.#meter.value = score ?? 0;
    setText(this.#percent, score === null ? "–" : `${Math.round(score * 100)}% hyperbolic`);
    setText(this.#reason, reason);
    setText(this.#status, status);
    for (const [i, button] of this.#levels.entries()) button.ariaChecked = `${LEVELS[i] === level}`;
    for (const [i, { lastElementChild: label }] of this.#wholes.entries()) {
      if (label) setText(label, `${i ? "Exaggerate" : "Tone down"} ${selected ? "the selection" : "this message"}`);
    }
    this.#list.hidden = !offers.length;
    if (offers.length && offers !== this.#offers) {
      this.#offers = offers;
      const rows = offers.map((offer, take) => element("li", {}, this.#keyed({ take }, take + 1, difference(offer))));
      this.#list.replaceChildren(...rows);
    }
  }
}
