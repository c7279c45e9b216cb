// Follows the writer from field to field on a page that is switched on.
//
// A page can focus a field, fill it and fire events at it. So those only make an answer stale: the engine is asked
// after the writer's own keys and clicks alone, and once for each.

import { Assistant } from "#shared/assistant.js";
import { commandOf, isShortcut } from "#shared/keys.js";
import { ask } from "./ask.js";
import { fieldOf, focused, mayRead } from "./fields.js";
import { Overlay } from "./overlay.js";

/** @import { Field } from "#shared/types.js" */

const MOVES = /^(?:Arrow|Home|End|Page)/;
const MODIFIERS = /^(?:Alt|Control|Shift|Meta)/;
const DRIFT = 500; // Milliseconds. No event tells that a field has moved, or that a script has emptied it.

export class Companion {
  /** @type {{ field: Field, assistant: Assistant, timer: ReturnType<typeof setInterval> } | null} */ #at = null;
  #listening = new AbortController();
  #overlay = new Overlay(
    (command) => this.#at?.assistant.obey(command),
    () => this.#toggle(),
  );

  constructor() {
    /** @template {keyof WindowEventMap} K @param {K} name @param {(event: WindowEventMap[K]) => void} handle */
    const on = (name, handle) =>
      addEventListener(name, (event) => (chrome.runtime?.id ? event.isTrusted && handle(event) : this.stop()), {
        capture: true,
        signal: this.#listening.signal,
      });
    on("keydown", (event) => this.#key(event));
    on("pointerup", (event) => event.target !== this.#overlay.host && this.#follow()?.soon("on a target"));
    for (const name of /** @type {const} */ (["beforeinput", "paste", "cut", "drop"])) on(name, () => this.#typed());
    for (const name of /** @type {const} */ (["input", "keyup", "scroll", "resize"])) on(name, () => this.#look());
    on("focusout", () => setTimeout(() => this.#look()));
  }

  stop() {
    this.#listening.abort();
    this.#leave();
  }

  #leave() {
    this.#at?.assistant.stop();
    clearInterval(this.#at?.timer);
    this.#overlay.host.remove();
    this.#at = null;
  }

  #look() {
    const element = this.#at?.field.element;
    if (element && element === focused() && chrome.runtime?.id && mayRead(element)) this.#at?.assistant.look();
    else this.#leave();
  }

  /** The assistant of the field that has the focus, if it may be read. */
  #follow() {
    this.#look();
    const field = this.#at ? null : fieldOf(focused(), this.#overlay.twin, this.#listening.signal);
    if (field) {
      const assistant = new Assistant(field, ask, (view) => this.#overlay.show(field, view));
      this.#at = { field, assistant, timer: setInterval(() => this.#look(), DRIFT) };
      this.#overlay.attach(field.element);
      assistant.look();
    }
    return this.#at?.assistant;
  }

  #typed() {
    const assistant = this.#follow();
    if (!assistant) return;
    assistant.mode = "closed";
    assistant.soon();
  }

  #toggle() {
    const assistant = this.#follow();
    if (!assistant) return;
    assistant.mode = assistant.view.open ? "closed" : "open";
    assistant.soon(assistant.mode, 0);
  }

  /** The page gets every key but ours, and Enter is never ours. @param {KeyboardEvent} event */
  #key(event) {
    const assistant = MODIFIERS.test(event.key) ? undefined : this.#follow();
    if (!assistant) return;
    const { view } = assistant;
    const command = view.open && commandOf(event, view);
    const toggles = (isShortcut(event) && event.code === "Digit0") || (view.open && event.key === "Escape");
    if (!command && !toggles) return MOVES.test(event.key) ? assistant.soon("on a target") : this.#typed();
    event.preventDefault();
    event.stopImmediatePropagation();
    if (event.repeat) return; // A key that is held would take rewrites that nobody has read.
    if (command) assistant.obey(command);
    else this.#toggle();
  }
}
