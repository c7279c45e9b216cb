// For the tests: each editor, on its real package, with the same message in it.
// `mount[name](element)` returns a function that gives the editor's own state in one notation:
// **bold**, [@mention], and a line break between paragraphs.

import { createEmptyHistoryState, registerHistory } from "@lexical/history";
import { registerRichText } from "@lexical/rich-text";
import * as lexical from "lexical";
import { baseKeymap } from "prosemirror-commands";
import { history, redo, undo } from "prosemirror-history";
import { keymap } from "prosemirror-keymap";
import { Schema } from "prosemirror-model";
import { schema as basic } from "prosemirror-schema-basic";
import { EditorState } from "prosemirror-state";
import { EditorView } from "prosemirror-view";
import Quill from "quill";
import "quill/dist/quill.core.css";
import { createElement as h, useState } from "react";
import { createRoot } from "react-dom/client";
import { createEditor } from "slate";
import { withHistory } from "slate-history";
import { Editable, Slate, withReact } from "slate-react";

const query = new URLSearchParams(location.search);
const SOURCE = query.get("text") ?? "";
const LINES = SOURCE.split("\n").map((line) =>
  line
    .split(/(\*\*.*?\*\*|\[@.*?\])/)
    .filter(Boolean)
    .map((part) => ({
      text: part.replace(/^\*\*|\*\*$|^\[|\]$/g, ""),
      bold: part[0] === "*",
      mention: part[0] === "[",
    })),
);

const written = (lines) =>
  lines
    .map((line) => line.map((p) => (p.mention ? `[${p.text}]` : p.bold ? `**${p.text}**` : p.text)).join(""))
    .join("\n");
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const chip = (text) => make("span", { contentEditable: "false", className: "chip", textContent: text });

class LexicalMention extends lexical.TextNode {
  static getType = () => "mention";
  static clone = (node) => new LexicalMention(node.__text, node.__key);
  static importJSON = (record) => new LexicalMention(record.text);
  createDOM(config) {
    return Object.assign(super.createDOM(config), { className: "mention chip" });
  }
}

class QuillMention extends Quill.import("blots/embed") {
  static blotName = "chip";
  static tagName = "span";
  static className = "chip";
  static create = (text) => make("span", { className: "chip", textContent: text });
  static value = (node) => node.textContent.replaceAll("\ufeff", "");
}

const mount = {
  textarea(box) {
    const area = box.appendChild(make("textarea", { value: SOURCE }));
    return () => area.value;
  },

  react(box) {
    let state;
    function Controlled() {
      const [value, setValue] = useState(SOURCE);
      state = value;
      return h("textarea", { value, onChange: (event) => setValue(event.target.value) });
    }
    createRoot(box).render(h(Controlled));
    return () => state;
  },

  contenteditable(box) {
    const root = box.appendChild(make("div", { contentEditable: "true" }));
    const node = (p) => (p.mention ? chip(p.text) : p.bold ? make("b", { textContent: p.text }) : p.text);
    for (const line of LINES) root.appendChild(make("div")).append(...line.map(node));
    const part = (n) => ({
      text: n.textContent.replaceAll("\u00a0", " "),
      bold: n.nodeName === "B",
      mention: n.className === "chip",
    });
    return () => written([...root.childNodes].map((line) => [...line.childNodes].map(part)));
  },

  lexical(box) {
    const editor = lexical.createEditor({ nodes: [LexicalMention], onError: reportError });
    editor.setRootElement(box.appendChild(make("div", { contentEditable: "true" })));
    registerRichText(editor);
    registerHistory(editor, createEmptyHistoryState(), 1000);
    const node = (p) =>
      p.mention
        ? new LexicalMention(p.text).setMode("segmented")
        : lexical.$createTextNode(p.text).setFormat(p.bold ? "bold" : 0);
    editor.update(() =>
      lexical.$getRoot().append(...LINES.map((l) => lexical.$createParagraphNode().append(...l.map(node)))),
    );
    const part = (n) => ({ text: n.text, bold: n.format === 1, mention: n.type === "mention" });
    return () =>
      written(
        editor
          .getEditorState()
          .toJSON()
          .root.children.map((line) => line.children.map(part)),
      );
  },

  slate(box) {
    const editor = withReact(withHistory(createEditor()));
    editor.isInline = editor.isVoid = (node) => !!node.mention;
    const node = (p) => (p.mention ? { mention: p.text, children: [{ text: "" }] } : { text: p.text, bold: p.bold });
    const initialValue = LINES.map((line) => ({
      children: [{ text: "" }, ...line.map(node)].slice(line.length ? 1 : 0),
    }));
    const renderElement = ({ element, attributes, children }) =>
      element.mention
        ? h("span", { ...attributes, contentEditable: false, className: "chip" }, element.mention, children)
        : h("p", attributes, children);
    const renderLeaf = ({ leaf, attributes, children }) => h(leaf.bold ? "strong" : "span", attributes, children);
    createRoot(box).render(h(Slate, { editor, initialValue }, h(Editable, { renderElement, renderLeaf })));
    const part = (n) => ({ text: n.mention ?? n.text, bold: n.bold, mention: n.mention });
    return () => written(editor.children.map((line) => line.children.map(part)));
  },

  prosemirror(box) {
    const chipSpec = {
      inline: true,
      atom: true,
      group: "inline",
      attrs: { name: {} },
      toDOM: (node) => ["span", { class: "chip" }, node.attrs.name],
    };
    const schema = new Schema({ nodes: basic.spec.nodes.addToEnd("chip", chipSpec), marks: basic.spec.marks });
    const node = (p) =>
      p.mention ? schema.node("chip", { name: p.text }) : schema.text(p.text, p.bold ? [schema.mark("strong")] : []);
    const doc = schema.node(
      "doc",
      null,
      LINES.map((line) => schema.node("paragraph", null, line.map(node))),
    );
    const plugins = [history(), keymap({ "Mod-z": undo, "Shift-Mod-z": redo }), keymap(baseKeymap)];
    const view = new EditorView(box, { state: EditorState.create({ doc, plugins }) });
    const part = (n) => ({ text: n.attrs.name ?? n.text, bold: n.marks.length, mention: n.attrs.name });
    return () => written(view.state.doc.children.map((line) => line.children.map(part)));
  },

  quill(box) {
    Quill.register(QuillMention);
    const quill = new Quill(box.appendChild(make("div")));
    const insertion = (p) => ({
      insert: p.mention ? { chip: p.text } : p.text,
      attributes: p.bold ? { bold: true } : {},
    });
    quill.setContents(LINES.flatMap((line) => [...line.map(insertion), { insert: "\n" }]));
    quill.history.clear();
    const part = ({ insert, attributes }) => ({
      text: insert.chip ?? insert,
      bold: attributes?.bold,
      mention: insert.chip,
    });
    return () => written([quill.getContents().ops.map(part)]).replace(/\n$/, "");
  },
};

globalThis.state = mount[query.get("editor")]?.(document.getElementById("box"));
globalThis.keys = [];
addEventListener("keydown", (event) => keys.push(event.key));
