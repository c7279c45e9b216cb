// A rich editor's content as chat text, and the way back from an offset to a node.

/**
 * A run of the text that is one text node, character for character. Only these can be rewritten.
 * @typedef {{ node: Text, start: number, end: number }} Run
 */

// What must stay as it is. It is read between backticks, as code is.
const FIXED = `[contenteditable=false], a, code, img, [data-slate-void],
  [class*=mention i], [data-mention], ts-mention, [data-label^="@"], [data-label^="#"]`;
// What is not text, or not the writer's: placeholders, and the mail that is answered or forwarded.
const UNREAD = `style, script, [data-slate-placeholder], .ProseMirror-separator,
  .gmail_quote, .gmail_signature, blockquote[type=cite]`;

/** @param {Element} element */
function standIn(element) {
  const words = (element.textContent || element.getAttribute("alt") || "").replace(/[`\s\ufeff]+/g, " ").trim();
  return /^\P{L}+$/u.test(words) ? words : `\`${words || "…"}\``;
}

/** @param {HTMLElement} root */
export function flatten(root) {
  let text = "";
  /** @type {Run[]} */
  const runs = [];
  let newLine = false; // It is written only if more text follows.

  /** @param {string} more @param {boolean} quoted */
  function add(more, quoted) {
    if (newLine && text) text += "\n";
    if (quoted && (newLine || !text)) text += "> ";
    newLine = false;
    text += more;
  }

  /** @param {Element} parent @param {boolean} quoted */
  function walk(parent, quoted) {
    const keepsLines = getComputedStyle(parent).getPropertyValue("white-space-collapse") !== "collapse";
    for (const node of parent.childNodes) {
      if (node instanceof Element) visit(node, quoted);
      if (!(node instanceof Text) || /^[\ufeff\u200b]*$/.test(node.data)) continue;
      if (!keepsLines && (newLine || !text) && !node.data.trim()) continue; // The indentation of the page's source.
      add(node.data.replace(keepsLines ? /\u00a0/g : /[\u00a0\n\t]/g, " "), quoted);
      runs.push({ node, start: text.length - node.length, end: text.length });
    }
  }

  /** @param {Element} element @param {boolean} quoted */
  function visit(element, quoted) {
    const { display, visibility } = getComputedStyle(element);
    if (display === "none" || visibility !== "visible" || element.matches(UNREAD)) return;
    const block = !/^(?:inline|contents)/.test(display) || element.matches("br");
    newLine ||= block;
    if (element.matches("pre, .ql-code-block") || (block && element.matches("code"))) add("`…`", quoted);
    else if (element.matches(FIXED)) add(standIn(element), quoted);
    else walk(element, quoted || element.matches("blockquote"));
    newLine ||= block;
  }

  walk(root, false);
  return { text, runs };
}

/** The nearest offset to a point of the page. @param {Run[]} runs @param {Node} node @param {number} offset */
export function offsetOf(runs, node, offset) {
  const own = runs.find((run) => run.node === node);
  if (own) return own.start + offset;
  const point = new Range();
  point.setStart(node, offset);
  return runs.findLast((run) => point.comparePoint(run.node, 0) < 0)?.end ?? 0;
}
