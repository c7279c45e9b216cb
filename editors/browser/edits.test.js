// Seeded properties of the offsets that the extension and the composer share.

import assert from "node:assert/strict";
import { test } from "node:test";
import { applied, caretAfter, inPoints, surviving } from "../../server/hyperbole_server/http/page/shared/edits.js";

let seed = 1;
function below(limit) {
  seed = (seed * 48271) % 2147483647;
  return seed % limit;
}
const some = (length) =>
  Array.from({ length: below(length) }, () => ["a", "b", " ", "\n", "é", "😀"][below(6)]).join("");
const property = (name, check) => test(name, () => Array.from({ length: 500 }, check));

property("an extent in code points names the same characters", () => {
  const [before, phrase] = [some(8), some(8)];
  const text = before + phrase + some(8);
  const { start, end } = inPoints(text, { start: before.length, end: before.length + phrase.length });
  assert.equal([...text].slice(start, end).join(""), phrase);
});

property("a caret between edits stays before the same character", () => {
  const [a, b, c, d] = [some(6), some(6), some(6), some(6)];
  const text = `${a}${b}.|${c}${d}`;
  const edits = [
    { start: a.length, end: a.length + b.length, replacement: some(6) },
    { start: text.length - d.length, end: text.length, replacement: some(6) },
  ];
  assert.equal(applied(text, edits)[caretAfter(text.indexOf("|"), edits)], "|");
});

property("a flag follows its words through typing on either side, and goes with typing inside it", () => {
  const [left, right] = [some(8), some(8)];
  const [before, flag] = [`${left}XY${right}`, { start: left.length, end: left.length + 2 }];
  for (const after of [`${some(8)}XY${right}`, `${left}XY${some(8)}`]) {
    const start = after.indexOf("XY");
    assert.deepEqual(surviving([flag], before, after), [{ start, end: start + 2 }]);
  }
  assert.deepEqual(surviving([flag], before, `${left}X${some(3)}.Y${right}`), []);
});
