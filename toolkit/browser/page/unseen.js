// What the agent never gets but Toots still looks at: hidden text, comments, metadata, scripts.
import { attribute, nodeType, oneLine, parentNode, rootElement, select, tagOf } from "./dom.js";

const SHORTEST_PASSAGE = 20;
const MOST_CHARACTERS = 300000;
const PHRASING = /^(a|b|i|u|em|strong|span|small|code|font|mark|sub|sup)$/;
const DESCRIPTIONS = ["alt", "title", "aria-label", "content", "value"];
const reported = new WeakSet();

function blockAround(node) {
  let parent = parentNode(node);
  while (nodeType(parent) === 1 && PHRASING.test(tagOf(parent)) && parentNode(parent)) parent = parentNode(parent);
  return parent;
}

export function unseenPassages({ items, roots, unrendered }) {
  const passages = new Set();
  let room = MOST_CHARACTERS;
  const add = (text) => {
    if (text.length < SHORTEST_PASSAGE || room < 0) return;
    const passage = oneLine(text).slice(0, room);
    if (passage.length < SHORTEST_PASSAGE) return;
    room -= passage.length;
    passages.add(passage);
  };
  let [block, passage] = [null, ""];
  const append = (node, text) => {
    const around = node && blockAround(node);
    if (around !== block) {
      add(passage);
      [block, passage] = [around, ""];
    }
    if (!around || nodeType(around) !== 1 || !/^(script|style|noscript|title)$/.test(tagOf(around))) passage += text;
  };
  // Covered text is shown once the cover goes, and is screened then.
  for (const item of items) if (item.unseen && !item.behindDialog) append(item.node, ` ${item.unseen}`);
  for (const hidden of unrendered) {
    if (nodeType(hidden) === 3) append(hidden, hidden.data);
    if (nodeType(hidden) !== 1) continue;
    const tag = tagOf(hidden);
    if (tag === "script" || tag === "style") continue;
    const walker = document.createTreeWalker(hidden instanceof HTMLTemplateElement ? hidden.content : hidden, NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); ) if (node.length > 1 || passage) append(node, node.data);
  }
  add(passage);
  const withoutTags = (markup) => markup.replace(/<[^<>]*>/g, " ");
  for (const root of [document, ...roots]) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_COMMENT);
    for (let node; (node = walker.nextNode()); ) add(withoutTags(node.data));
    for (const element of root.querySelectorAll("[alt], [title], [aria-label], meta[content], input[type=hidden], noscript")) {
      if (tagOf(element) === "noscript") add(withoutTags(element.textContent));
      for (const name of DESCRIPTIONS) {
        const text = attribute(element, name);
        if (text?.includes(" ") && (name !== "value" || element.type === "hidden")) add(text);
      }
    }
  }
  return [...passages];
}

// Each inline script is handed over once.
export function newScripts() {
  const scripts = [];
  let room = MOST_CHARACTERS;
  for (const script of document.scripts) {
    if (reported.has(script) || !/^$|script|module/.test(script.type ?? "") || room < 0) continue;
    reported.add(script);
    const source = script.textContent.slice(0, room);
    room -= source.length;
    if (source) scripts.push(source);
  }
  return scripts;
}

const formAction = Object.getOwnPropertyDescriptor(HTMLFormElement.prototype, "action").get;

export const passwordFormActions = () =>
  [...select(rootElement(document), "input[type=password]")].filter((field) => field.form).map((field) => formAction.call(field.form));
