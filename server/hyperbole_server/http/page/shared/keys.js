// The keys that work from the field, so that the focus never has to leave it.

/** @import { Command, Level, View } from "./types.js" */

/** @type {Level[]} */
export const LEVELS = ["plain", "mild", "strong", "absurd"];
// On a Mac, Option with a digit types a character.
export const MODIFIER = /Mac|iPad/.test(navigator.platform) ? "Control" : "Alt";

/** AltGr, which also types characters, is reported as Control with Alt. @param {KeyboardEvent} event */
export const isShortcut = (event) =>
  event.getModifierState(MODIFIER) && event.altKey !== event.ctrlKey && !event.shiftKey && !event.metaKey;

/** @param {Level} level @param {number} by @returns {Command} */
export const turned = (level, by) => ({ level: LEVELS[LEVELS.indexOf(level) + by] ?? level });

/** @param {KeyboardEvent} event @param {View} view @returns {Command | undefined} */
export function commandOf(event, { level }) {
  /** @type {Record<string, Command>} */
  const commands = {
    Digit1: { take: 0 },
    Digit2: { take: 1 },
    Digit3: { take: 2 },
    Comma: turned(level, -1),
    Period: turned(level, 1),
    Digit8: { whole: "up" },
    Digit9: { whole: "down" },
  };
  return isShortcut(event) && !event.isComposing ? commands[event.code] : undefined;
}
