// Changing a rich editor's text as typing does, so that its own state and history follow.
//
// The browser announces a change with `beforeinput`, and makes it unless the editor does so itself. Lexical, Slate and
// Quill do; ProseMirror and a plain contenteditable leave it to the browser.

/** @param {HTMLElement} element @param {InputEventInit} change */
const editorMakes = (element, change) =>
  !element.dispatchEvent(new InputEvent("beforeinput", { ...change, bubbles: true, cancelable: true, composed: true }));

/** In Chromium, only a shadow root knows of a selection inside it. @param {HTMLElement} element */
export const selectionIn = (element) =>
  /** @type {Document} */ (element.getRootNode()).getSelection?.() ?? getSelection();

/** @param {HTMLElement} element @param {Range} range */
export function select(element, range) {
  element.focus();
  selectionIn(element)?.setBaseAndExtent(range.startContainer, range.startOffset, range.endContainer, range.endOffset);
  document.dispatchEvent(new Event("selectionchange")); // The browser's own would come too late.
}

/** @param {HTMLElement} element @param {Range} range @param {string} data */
export function typeOver(element, range, data) {
  const targetRanges = [new StaticRange(range)];
  select(element, range);
  if (!editorMakes(element, { inputType: "insertReplacementText", data, targetRanges })) {
    document.execCommand("insertText", false, data);
  }
}

/**
 * Most editors make a step of undo for each edit. When an undo or a redo lands between two, this goes on to the end.
 * @param {HTMLElement} element @param {() => string} read
 * @param {string[]} stages The text before the edits, and after each. @param {AbortSignal} until
 */
export function undoTogether(element, read, stages, until) {
  let at = stages.length - 1;
  const watcher = new MutationObserver(() => {
    const [was, now] = [at, stages.indexOf(read())];
    at = now;
    if (was < 0 || now === was || now <= 0 || now === stages.length - 1) return;
    const [command, inputType] = now < was ? ["undo", "historyUndo"] : ["redo", "historyRedo"];
    setTimeout(() => editorMakes(element, { inputType }) || document.execCommand(command));
  });
  watcher.observe(element, { subtree: true, childList: true, characterData: true });
  until.addEventListener("abort", () => watcher.disconnect());
}
