// The rendered tree as one flat list of boxes and runs of text, in reading order.
import { applyStyle, newBox, pseudoRect } from "./boxes.js";
import { attribute, firstChild, nextSibling, nodeType, rectOf, shadowOf, tagOf } from "./dom.js";
import { height, width } from "./geometry.js";
import { Failure } from "./refs.js";

const LARGEST_ICON = 48;
const NEVER_RENDERED = new Set(["head", "script", "style", "template", "defs", "title", "desc", "metadata", "clipPath", "mask", "symbol", "pattern", "marker"]);
export const FRAMES = new Set(["iframe", "frame", "object", "embed"]);
const CHILDLESS = new Set([...FRAMES, "img", "input", "select", "textarea", "canvas", "video", "audio", "br", "hr", "progress", "meter"]);
const NOT_BLANK = /[^ \t\n\r\f\xa0]/;

// A count needs no layout, which for a page past the limit takes many seconds. The walk's own count
// adds what is in shadow roots.
export function checkSize(mostElements) {
  if (Document.prototype.getElementsByTagName.call(document, "*").length <= mostElements) return;
  stop();
  throw new Failure("too_many_elements");
}

const newRun = (node, data, box, index) => ({
  node, data, box, index, blank: !NOT_BLANK.test(data),
  text: "", unseen: "", why: "", first: null, last: null, block: -1, lastBlock: -1,
  taken: null, behindDialog: false,
});

// The first and last lines that a run went into. A label's text is on the line of its field.
export function linesHolding(run) {
  const first = run.taken ? run.taken.block : run.block;
  return [first, Math.max(first, run.lastBlock)];
}

function generatedText(content) {
  if (content.includes("url(")) return "";
  let text = "";
  // What follows a slash is the alternative for screen readers.
  for (const [token, string] of content.matchAll(/"((?:[^"\\]|\\.)*)"|\//g)) {
    if (token === "/") break;
    text += string.replace(/\\([\da-f]{1,6}) ?|\\(.)/gi, (_, hex, letter) => letter ?? String.fromCodePoint(parseInt(hex, 16)));
  }
  return /[\p{L}\p{N}\p{Sc}*✓✔✗★]/u.test(text) ? text : "";
}

// A computed style is a live view, so keeping it between readings can never make one stale.
const knownElements = new WeakMap();

function stylesOf(element) {
  let known = knownElements.get(element);
  if (!known) {
    const svg = element instanceof SVGElement;
    known = { tag: tagOf(element), svg, own: getComputedStyle(element), "::before": null, "::after": null, firstLine: null };
    knownElements.set(element, known);
  }
  return known;
}

// The shapes inside a small picture with no lettering cannot hide or back any text.
const isIcon = (box) =>
  box.tag === "svg" && Math.max(width(rectOf(box)), height(rectOf(box))) <= LARGEST_ICON &&
  box.style.overflow === "hidden" && !box.element.querySelector("text, foreignObject, a, [onclick]");

function addPseudo(host, name, items, view) {
  const { styles } = host;
  if (styles.svg) return;
  const style = (styles[name] ??= getComputedStyle(host.element, name));
  const content = style.content;
  if (content === "none" || content === "normal") return;
  const display = style.display;
  if (display === "none") return;
  const text = content === '""' ? "" : generatedText(content);
  const positioned = style.position === "absolute" || style.position === "fixed";
  host.drawn ||= !text && (content.length > 3 || (content.length === 3 && content !== '" "') || positioned || display === "inline-block");
  if (!text && !positioned) return;
  const box = newBox(host.element, "", style, display, host, items.length);
  box.pseudo = name;
  box.rect = pseudoRect(style, host, view);
  applyStyle(box, view);
  if (text) items.push(newRun(null, text, box, items.length));
}

function childrenOf(box, found) {
  const { element, tag } = box;
  const root = shadowOf(element);
  if (root) {
    found.roots.push(root);
    return { next: root.firstChild, list: null };
  }
  if (tag === "slot" && element instanceof HTMLSlotElement) {
    const list = element.assignedNodes().reverse();
    if (list.length) return { next: null, list };
  } else if (tag === "details" && attribute(element, "open") === null) {
    const summary = [...element.children].find((child) => tagOf(child) === "summary");
    for (const child of element.childNodes) if (child !== summary) found.unrendered.push(child);
    return { next: null, list: summary ? [summary] : [] };
  }
  return { next: firstChild(element), list: null };
}

// Not recursive, because a page chooses its own depth.
export function walk(view, mostElements) {
  const items = [];
  const found = { items, roots: [], unrendered: [] };
  const open = [];
  let box = view;
  let cursor = { next: null, list: [view.root] };
  let elements = 0;
  for (;;) {
    const node = cursor.list ? cursor.list.pop() : cursor.next;
    if (!node) {
      if (!open.length) return found;
      addPseudo(box, "::after", items, view);
      box.end = items.length;
      box = box.parent;
      cursor = open.pop();
      continue;
    }
    if (!cursor.list) cursor.next = nextSibling(node);
    const type = nodeType(node);
    if (type === 3 || type === 4) items.push(newRun(node, node.data, box, items.length));
    if (type !== 1) continue;
    if (++elements > mostElements) throw new Failure("too_many_elements");
    const styles = stylesOf(node);
    const { tag, own: style } = styles;
    const display = style.display;
    if (display === "none" || !display || (styles.svg && NEVER_RENDERED.has(tag))) {
      found.unrendered.push(node);
      if (!NEVER_RENDERED.has(tag) && style.position === "absolute" && firstChild(node)) box.hidesPopup = true;
      continue;
    }
    const child = newBox(node, tag, style, display, box, items.length);
    child.styles = styles;
    items.push(child);
    applyStyle(child, view);
    if (CHILDLESS.has(tag) && !(tag === "object" && !node.contentWindow)) continue;
    if (styles.svg && isIcon(child)) continue;
    addPseudo(child, "::before", items, view);
    open.push(cursor);
    cursor = childrenOf(child, found);
    box = child;
  }
}
