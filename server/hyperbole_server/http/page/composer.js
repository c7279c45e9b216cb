// The composer, and a worked example for a chat plugin. What any plugin needs:
// use the *_utf16 offsets, abort a request that is outdated, check that the text is unchanged before
// applying a rewrite, and put users' text in the page only as text nodes.

const PAUSE = 250; // Milliseconds without typing.
const MODIFIER = /Mac|iPad/.test(navigator.platform) ? "Control" : "Alt"; // Option with a digit types a character.
const [message, underlines, rewrites, status, dial, meter, percent, unlock, token] = [
  "message", "underlines", "rewrites", "status", "dial", "meter", "percent", "unlock", "token",
].map((id) => document.getElementById(id));

let analysis = { text: "", spans: [] };
let asked = "";
let pending = new AbortController();
let timer;
let recent = []; // Rewrites that were accepted: the server ranks them lower.

async function post(route, body, signal) {
  const headers = { "Content-Type": "application/json" };
  if (token.value) headers.Authorization = `Bearer ${token.value}`;
  const response = await fetch(`v1/${route}`, { method: "POST", headers, body: JSON.stringify(body), signal });
  unlock.hidden = response.status !== 401;
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

// While new flags are on their way, those before the edit stay.
function drawUnderlines() {
  const text = message.value;
  const parts = [];
  let at = 0;
  for (const { start_utf16: start, end_utf16: end, kind } of analysis.spans) {
    if (start < at || !text.startsWith(analysis.text.slice(0, end))) continue;
    parts.push(text.slice(at, start), Object.assign(element("mark", text.slice(start, end)), { className: kind }));
    at = end;
  }
  underlines.replaceChildren(...parts, text.slice(at) + "\n");
}

function apply(text, suggestion) {
  if (message.value !== text) return;
  message.focus();
  message.setSelectionRange(suggestion.start_utf16, suggestion.end_utf16);
  document.execCommand("insertText", false, suggestion.replacement); // The only way that keeps the undo history.
  recent = [...recent.slice(-29), suggestion.replacement];
  status.textContent = `Replaced with “${suggestion.replacement}”.`;
}

function drawRewrites({ text, sentences, suggestions }) {
  rewrites.replaceChildren(...suggestions.map((suggestion, index) => {
    const { start_utf16: start, end_utf16: end } = suggestion;
    const sentence = sentences.find((s) => start < s.end_utf16);
    const button = element(
      "button",
      text.slice(sentence.start_utf16, start), element("strong", suggestion.replacement), text.slice(end, sentence.end_utf16),
    );
    button.setAttribute("aria-keyshortcuts", `${MODIFIER}+${index + 1}`);
    button.addEventListener("click", () => apply(text, suggestion));
    return element("li", button);
  }));
}

// A selected phrase, else the flag under the cursor, else nothing: the server then picks. In code points.
function chosenRange(level) {
  const { value, selectionStart: start, selectionEnd: end } = message;
  const points = (offset) => [...value.slice(0, offset)].length;
  if (end > start && value.slice(start, end).trim() !== value.trim()) return { start: points(start), end: points(end) };
  const kind = level === "plain" ? "hyperbole" : "literal";
  const span = analysis.spans.find((s) => s.kind === kind && s.start_utf16 <= start && start <= s.end_utf16);
  return span ? { start: span.start, end: span.end } : null;
}

function summary(answer) {
  const flagged = analysis.spans.map((s) => `“${analysis.text.slice(s.start_utf16, s.end_utf16)}”`).slice(0, 5);
  const count = answer.suggestions.length;
  return (flagged.length ? `Flagged: ${flagged.join(", ")}. ` : "")
    + (count ? `${count} rewrite${count > 1 ? "s" : ""}` : "Nothing to suggest") + (answer.notice ? `: ${answer.notice}.` : ".");
}

function forget() {
  pending.abort();
  pending = new AbortController();
  asked = "";
  rewrites.replaceChildren();
}

async function refresh() {
  const text = message.value;
  const level = dial.querySelector(":checked").value;
  const question = () => JSON.stringify([text, level, chosenRange(level)]);
  if (question() === asked) return;
  forget();
  const { signal } = pending;
  try {
    if (analysis.text !== text) {
      analysis = await post("score", { text }, signal);
      meter.value = analysis.score;
      percent.textContent = text.trim() ? `${Math.round(analysis.score * 100)}%` : "–";
      drawUnderlines();
    }
    asked = question();
    const answer = await post("suggest", { text, level, recent, span: chosenRange(level) }, signal);
    drawRewrites(answer);
    status.textContent = text.trim() ? summary(answer) : "";
  } catch (error) {
    if (signal.aborted) return;
    asked = "";
    status.textContent = error instanceof TypeError ? "The server is not answering." : `No rewrites: ${error.message}.`;
  }
}

function refreshSoon() {
  clearTimeout(timer);
  timer = setTimeout(refresh, PAUSE);
}

message.addEventListener("input", () => {
  forget();
  drawUnderlines();
  refreshSoon();
});
for (const event of ["selectionchange", "select", "keyup", "pointerup"]) message.addEventListener(event, refreshSoon);
dial.addEventListener("change", refresh);
unlock.addEventListener("submit", (event) => {
  event.preventDefault();
  message.focus();
  refresh();
});
document.addEventListener("keydown", (event) => {
  const held = event.altKey !== event.ctrlKey && event.getModifierState(MODIFIER);
  const button = held && rewrites.querySelectorAll("button")[event.code.replace("Digit", "") - 1];
  if (button) {
    event.preventDefault();
    button.click();
  }
});
if (message.value) refresh(); // The browser has restored a draft.
