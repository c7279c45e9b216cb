// Users' text goes into a page only as text nodes.
//
// Chromium ends a step of undo whenever any node is removed from the page, which would leave one step for each
// keystroke. So whatever changes during typing is hidden or rewritten in place, and never removed.

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {Record<string, string>} attributes @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** @param {Element} node @param {string} text */
export function setText(node, text) {
  const child = node.firstChild ?? node.appendChild(document.createTextNode(""));
  if (child.nodeValue !== text) child.nodeValue = text;
}

/** @param {HTMLElement} node @param {Record<string, number>} box In pixels. */
export function place(node, box) {
  for (const [name, value] of Object.entries(box)) node.style.setProperty(name, `${value}px`);
}
