// Keeps withheld, secret and unseen text out of screenshots and PDFs, then puts the page back.
import { isPassword } from "./controls.js";
import { attribute, boundsOf } from "./dom.js";
import { lastReading } from "./read.js";
import { FRAMES, linesHolding } from "./walk.js";

const FIELD = /^(input|textarea|select)$/;
const NO_TEXT = /^(checkbox|radio|range|color|file|image)$/;
const MARGIN_BOXES = ["top", "bottom"]
  .flatMap((edge) => ["left-corner", "left", "center", "right", "right-corner"].map((place) => `${edge}-${place}`))
  .concat(["left", "right"].flatMap((edge) => ["top", "middle", "bottom"].map((place) => `${edge}-${place}`)));
let swapped = [];
let veiled = [];
let printSheet = null;

// `node` is a text node or an attribute.
function swap(node, replacement) {
  swapped.push([node, node.nodeValue, replacement]);
  node.nodeValue = replacement;
}

// An animation overrides the page's style without changing its DOM.
function veil(element, pseudoElement = null) {
  const animation = Element.prototype.animate.call(element, { visibility: ["hidden", "hidden"], opacity: [0, 0] }, { duration: 1e8, pseudoElement });
  veiled.push([element, pseudoElement, animation]);
}

// A person cannot read such text, but it tints a few pixels, and a model can.
const leavesTrace = ({ unseen, first, why, box }) =>
  unseen && first && (why === "faint" || why === "tiny" || (why === "faded" && box.opacity > 0 && box.style.visibility === "visible"));

const revealsPassword = ({ element }) => isPassword(element) && element.type !== "password" && element.value !== "";

function isUnreadFrame(item, readFrames) {
  if (!FRAMES.has(item.tag) || readFrames.includes(item.frame) || !(item.element.contentWindow || item.tag === "embed")) return false;
  const { left, top, right, bottom } = boundsOf(item.element);
  return Math.min(right - left, bottom - top) > 2;
}

const hasUnreadValue = ({ element, control }) =>
  !NO_TEXT.test(element.type) && !isPassword(element) && element.value && (control?.value ?? null) === null && !(control?.role === "button" && control.name);

// The attribute that the browser draws in place of a value or a picture.
function standInText({ tag, element }) {
  const name = tag === "img" ? !element.naturalWidth && "alt" : FIELD.test(tag) && (element.type === "image" ? "alt" : "placeholder");
  return name && attribute(element, name) ? element.getAttributeNode(name) : null;
}

// What a picture could show that is in none of the reader's lines, such as text behind a dialog.
export function leftovers(readFrames, viewportOnly) {
  const inPicture = (run) => !viewportOnly || (run.last.bottom > 0 && run.first.top < innerHeight);
  const texts = [];
  let [needsMask, passage] = [false, ""];
  for (const item of lastReading.items) {
    if (item.box) {
      if (item.blank || (item.unseen && item.first)) passage += item.data;
      needsMask ||= leavesTrace(item) && inPicture(item);
      continue;
    }
    if (!item.inline) {
      texts.push(passage);
      passage = "";
    }
    texts.push(standInText(item)?.value ?? "");
    if (FIELD.test(item.tag)) {
      if (hasUnreadValue(item)) texts.push(item.tag === "select" ? item.element.textContent : item.element.value);
      needsMask ||= revealsPassword(item);
    } else needsMask ||= isUnreadFrame(item, readFrames);
  }
  return { texts: [...new Set([...texts, passage].map((text) => text.trim()).filter(Boolean))], needsMask: Boolean(needsMask) };
}

// `lines` lost something to screening. With `allUnseen`, every leftover goes too.
export function mask(lines, readFrames, allUnseen, printing) {
  const touched = new Set(lines);
  for (const item of lastReading.items) {
    if (item.box) {
      const [first, last] = linesHolding(item);
      const withheld = item.text && (first === last ? touched.has(first) : lines.some((line) => line >= first && line <= last));
      if (!withheld && !(allUnseen ? item.unseen && item.first : leavesTrace(item))) continue;
      if (!item.node) veil(item.box.element, item.box.pseudo);
      else if (withheld) swap(item.node, item.data.replace(/\S/g, "█"));
      else swap(item.node, item.text || item.data.replace(/\S/g, "\xa0"));
      continue;
    }
    const { element, control } = item;
    const standIn = allUnseen && standInText(item);
    if (standIn && (standIn.value !== control?.authored || touched.has(control.block))) swap(standIn, " ");
    const hides = FIELD.test(item.tag)
      ? revealsPassword(item) || touched.has(control?.block) || (allUnseen && hasUnreadValue(item))
      : isUnreadFrame(item, readFrames);
    if (hides) veil(element);
  }
  if (printing) {
    // A page can write in the paper's margins, where no screen shows it.
    printSheet = new CSSStyleSheet();
    printSheet.replaceSync(`@page{margin:0!important;${MARGIN_BOXES.map((box) => `@${box}{content:none!important}`).join("")}}`);
    document.adoptedStyleSheets.push(printSheet);
  }
  return swapped.length + veiled.length;
}

// False if the page undid a mask, in which case the picture must not be used.
// Honest pages rewrite their harmless unseen text all the time, hence `textMatters`.
export function unmask(textMatters) {
  let intact = true;
  for (const [node, original, replacement] of swapped) {
    if (node.nodeValue === replacement) node.nodeValue = original;
    else intact = false;
    intact &&= (node.ownerElement ?? node).isConnected;
  }
  intact ||= !textMatters;
  for (const [element, pseudoElement, animation] of veiled) {
    const { visibility, opacity } = getComputedStyle(element, pseudoElement);
    intact &&= visibility === "hidden" || opacity === "0" || !(element.isConnected || textMatters);
    animation.cancel();
  }
  if (printSheet) document.adoptedStyleSheets = document.adoptedStyleSheets.filter((sheet) => sheet !== printSheet);
  [swapped, veiled, printSheet] = [[], [], null];
  return intact;
}

export const refCorners = () =>
  lastReading.items.filter((item) => item.control?.ref).map((item) => {
    const { left, top, right, bottom } = boundsOf(item.element);
    return [item.control.ref, left, top, right, bottom];
  });

export function pageMetrics() {
  const page = document.scrollingElement ?? document.documentElement;
  return { scroll: [scrollX, scrollY], size: [Math.max(page.scrollWidth, innerWidth), Math.max(page.scrollHeight, innerHeight)] };
}
