// Which fields may be read. An <input> never is, which rules out passwords and nearly all payment forms.

import { Textarea } from "#shared/textarea.js";
import { Rich } from "./rich.js";

const SECRET =
  /\b(?:pass ?(?:word|code|phrase)|passwd|secret|token|pin|otp|one time code|cc|cvv|cvc|iban|mnemonic)\b|\b(?:credit|debit|payment) ?card|\b(?:card|account|routing) ?(?:num|no\b)|\b(?:private|api) ?key|\b(?:seed|recovery) ?phrase/;
const PAYMENT = "[autocomplete*='cc-' i]";
const SMALLEST = 8; // Pixels. Terminals and code editors take their keys through a speck of a textarea.

/** What the page calls the field, in lower-case words, less any channel or person that it names. @param {HTMLElement} element */
function namesOf(element) {
  const attributes = ["name", "id", "autocomplete", "aria-label", "placeholder"].map((a) => element.getAttribute(a));
  const labels = element instanceof HTMLTextAreaElement ? [...element.labels].map((label) => label.textContent) : [];
  const names = [...attributes, ...labels].join(" | ").replace(/[#@]\S+/g, "");
  return names.replace(/(?<=[a-z])(?=[A-Z])|[-_]/g, " ").toLowerCase();
}

/** @param {HTMLElement} element */
export function mayRead(element) {
  const { width, height, right, bottom } = element.getBoundingClientRect();
  const onPage = Math.min(width, height, right + scrollX, bottom + scrollY) >= SMALLEST;
  const shown = onPage && element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  const masked = /disc|circle|square/.test(getComputedStyle(element).getPropertyValue("-webkit-text-security"));
  const secret =
    masked ||
    (!element.isContentEditable && SECRET.test(namesOf(element))) ||
    element.closest("form")?.querySelector(PAYMENT);
  return shown && !secret && element.matches(":read-write");
}

/** The element that has the focus, within open shadow roots too. */
export function focused() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/** @param {Element | null} element @param {HTMLElement} twin @param {AbortSignal} switchedOff */
export function fieldOf(element, twin, switchedOff) {
  if (element instanceof HTMLTextAreaElement) return mayRead(element) ? new Textarea(element, twin) : null;
  const editable = element instanceof HTMLElement && element.isContentEditable && !element.matches("input");
  return editable && mayRead(element) ? new Rich(element, switchedOff) : null;
}
