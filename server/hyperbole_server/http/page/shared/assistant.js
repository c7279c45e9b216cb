// The assistant for one field, in the composer and in the extension: when to ask, and what may be shown and applied.
// An answer belongs to one text and one target. When either changes it is dropped at once, and never applied.

import { applied, surviving } from "./edits.js";
import { analyse, Failure, revise, suggest } from "./questions.js";
import { reasonFor, targetOf } from "./target.js";

/** @import { Analysis, Ask, Command, Field, Flag, Level, View } from "./types.js" */
/** @import { Reply } from "./questions.js" */
/** @typedef {"closed" | "on a target" | "open"} Mode When the card is shown, and so when rewrites are made. */

const PAUSE = 250; // Milliseconds without typing, as are the next.
const RETRY = 2000;
const PATIENCE = { phrase: 20_000, whole: 120_000 };
const UNDO_GAP = 1050; // Quill and Lexical undo together all that happens within a second.
const RECENT = 30;
const IDLE = "Type, or click in the text, to have it read again.";

export class Assistant {
  /** @type {Mode} */ mode = "closed";
  /** @type {Level} */ #level = "strong"; // Last chosen.
  /** @type {Level} */ #upward = "strong";
  /** @type {Level | null} */ #levelHere = null; // Chosen for this target.
  /** @type {Analysis | null} */ #analysis = null; // Of `#text`.
  /** @type {Flag[]} */ #flags = []; // While an analysis is on its way, those that typing has left whole.
  /** @type {Reply | null} */ #reply = null;
  /** @type {string[]} */ #recent = [];
  /** @type {ReturnType<typeof setTimeout> | undefined} */ #timer;
  /** @type {ReturnType<typeof setTimeout> | undefined} */ #retry;
  /** @type {AbortController | null} */ #pending = null;
  #selection = { start: 0, end: 0 };
  #text = "";
  #place = "";
  #failure = "";
  #note = "";
  #changedAt = -Infinity;
  #writing = false;
  #stopped = false;
  #field;
  #ask;
  #show;

  /** @param {Field} field @param {Ask} ask @param {(view: View) => void} show */
  constructor(field, ask, show) {
    this.#field = field;
    this.#ask = ask;
    this.#show = show;
  }

  get #target() {
    return this.#analysis && targetOf(this.#analysis, this.#selection);
  }

  /** An overstatement is toned down and a flat phrase exaggerated, unless the writer has just said otherwise. */
  get #levelNow() {
    const kind = this.#target?.flag?.kind;
    return this.#levelHere ?? (kind ? (kind === "hyperbole" ? "plain" : this.#upward) : this.#level);
  }

  /** @returns {View} */
  get view() {
    const [analysis, target] = [this.#analysis, this.#target];
    const open = this.mode === "open" || (this.mode === "on a target" && !!target);
    const written = !!this.#text.trim();
    const lacking = written && !this.#failure && (!analysis || (open && !this.#reply));
    const busy = lacking && !!(this.#pending || this.#timer);
    const progress = busy ? "Working…" : lacking ? IDLE : (this.#reply?.status ?? "");
    return {
      open,
      busy,
      failed: !!this.#failure,
      score: analysis && written ? (target?.sentence ?? analysis).score : null,
      flags: this.#flags,
      target,
      selected: target?.by === "passage",
      level: this.#levelNow,
      reason: analysis && !this.#reply?.offers[0]?.whole ? reasonFor(analysis, target) : "",
      status: this.#failure || `${this.#note} ${progress}`.trim(),
      offers: this.#reply?.offers ?? [],
    };
  }

  /** Catch up with the field. This never asks the engine. */
  look() {
    if (this.#writing || this.#stopped) return;
    const text = this.#field.read();
    this.#selection = this.#field.selection() ?? this.#selection;
    if (text !== this.#text) {
      this.#flags = surviving(this.#flags, this.#text, text);
      [this.#text, this.#analysis, this.#changedAt, this.#note] = [text, null, performance.now(), ""];
      this.#forget();
    }
    const place = JSON.stringify([this.#target?.start, this.#target?.end]);
    if (this.#analysis && place !== this.#place) this.#forget();
    this.#place = place;
    this.#show(this.view);
  }

  /** Ask after a pause. @param {Mode} [mode] From then on. */
  soon(mode, pause = PAUSE) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      [this.#timer, this.mode] = [undefined, mode ?? this.mode];
      this.refresh();
    }, pause);
    this.look();
  }

  /** Ask for whatever the view lacks. */
  async refresh() {
    this.look();
    if (this.#pending || this.#writing || this.#stopped) return;
    if (!(this.#text.trim() || this.#failure) || !(await this.#analysed())) return;
    if (this.view.open && this.#text.trim() && !this.#reply)
      await this.#answer(PATIENCE.phrase, (s) => this.#suggest(s));
  }

  /** @param {Command} command */
  async obey(command) {
    if ("take" in command) return this.#take(command.take);
    this.look();
    this.#forget();
    if ("level" in command) {
      this.#level = this.#levelHere = command.level;
      if (command.level !== "plain") this.#upward = command.level;
      return this.refresh();
    }
    if (!(await this.#analysed())) return;
    const [text, target] = [this.#text, this.#target];
    const part = target?.by === "passage" ? target : { start: 0, end: text.length };
    this.#levelHere = command.whole === "down" ? "plain" : this.#upward;
    const wish = { text, part, level: this.#levelHere };
    if (text.trim()) await this.#answer(PATIENCE.whole, (signal) => revise(this.#ask, this.#field, wish, signal));
  }

  stop() {
    this.#stopped = true;
    clearTimeout(this.#timer);
    this.#forget();
  }

  async #analysed() {
    if (this.#analysis) return true;
    const analysis = await this.#attempt(PATIENCE.phrase, (signal) => analyse(this.#ask, this.#text, signal));
    if (!analysis) return false;
    [this.#analysis, this.#flags] = [analysis, analysis.flags];
    this.look();
    return true;
  }

  /** For the same text only: one that the page has changed meanwhile was not the writer's to send. */
  #retryLater() {
    const text = this.#text;
    clearTimeout(this.#retry);
    this.#retry = setTimeout(() => this.#field.read() === text && this.refresh(), RETRY);
  }

  #forget() {
    clearTimeout(this.#retry);
    this.#pending?.abort();
    this.#pending = this.#reply = this.#levelHere = null;
  }

  /** @param {AbortSignal} signal @returns {Promise<Reply>} */
  async #suggest(signal) {
    const target = this.#target;
    if (target?.by === "passage") return { offers: [], status: "Tone it down, or exaggerate it, as a whole." };
    // People select text for many reasons, so that alone is no request for a joke about a funeral.
    if (target?.sentence?.skipped && !this.#levelHere && this.#levelNow !== "plain") {
      return { offers: [], status: `Left alone: ${target.sentence.skipped}. Choose a level to try all the same.` };
    }
    const wish = { text: this.#text, level: this.#levelNow, phrase: target, recent: this.#recent };
    return suggest(this.#ask, this.#field, wish, signal);
  }

  /** @param {number} patience @param {(signal: AbortSignal) => Promise<Reply>} question */
  async #answer(patience, question) {
    const reply = await this.#attempt(patience, question);
    if (!reply) return;
    this.#reply = reply;
    this.look();
  }

  /**
   * Null if it fails, or is overtaken.
   * @template T
   * @param {number} patience @param {(signal: AbortSignal) => Promise<T>} question
   */
  async #attempt(patience, question) {
    const [mine, late] = [new AbortController(), AbortSignal.timeout(patience)];
    this.#pending = mine;
    this.#show(this.view);
    try {
      const answer = await question(AbortSignal.any([mine.signal, late]));
      if (mine.signal.aborted) return null;
      [this.#pending, this.#failure] = [null, ""];
      return answer;
    } catch (error) {
      if (mine.signal.aborted) return null;
      const unknown = late.aborted ? "The engine took too long to answer." : "Something went wrong.";
      const failure = error instanceof Failure ? error : new Failure(`${unknown} ${IDLE}`);
      this.#pending = null;
      if (this.#analysis && !failure.passing && !late.aborted) {
        this.#reply = { offers: [], status: failure.message }; // Only this target is at fault.
      } else {
        [this.#failure, this.#analysis, this.#flags] = [failure.message, null, []];
        if (failure.passing) this.#retryLater();
      }
      this.#show(this.view);
      return null;
    }
  }

  /** @param {number} index */
  async #take(index) {
    const offer = this.#reply?.offers[index];
    if (!offer || this.#writing) return;
    const wait = this.#changedAt + UNDO_GAP - performance.now();
    if (wait > 0) await new Promise((resolve) => setTimeout(resolve, wait));
    this.look();
    if (this.#writing || this.#stopped) return;
    let note = "That rewrite was for other words, so it was not made.";
    if (this.#reply?.offers.includes(offer) && this.#field.allows(offer.edits)) {
      this.#writing = true;
      await this.#field.write(offer.edits).finally(() => {
        this.#writing = false;
      });
      this.#recent = [...this.#recent, ...offer.edits.map((edit) => edit.replacement)].slice(-RECENT);
      const exact = this.#field.read() === applied(offer.text, offer.edits);
      note = exact ? "Rewritten." : "This editor did not make the rewrite as shown: please check your text.";
      this.mode = exact && this.mode !== "open" ? "closed" : "open";
      this.look();
    }
    this.#note = note;
    await this.refresh();
  }
}
