// Keeps withheld, secret and unseen text out of screenshots and PDFs, then puts the page back.
import { showsPassword } from "./controls.js";
import { boundsOf } from "./dom.js";
import { lastReading } from "./read.js";
import { linesHolding } from "./walk.js";

let swapped = [];
let veiled = [];

function swap(node, replacement) {
  swapped.push([node, node.data, replacement]);
  node.data = replacement;
}

// An animation overrides the page's style without changing its DOM.
function veil(element, pseudoElement = null) {
  const animation = Element.prototype.animate.call(element, { visibility: ["hidden", "hidden"] }, { duration: 1e8, pseudoElement });
  veiled.push([element, pseudoElement, animation]);
}

export function mask(lines, unseenToo) {
  const touched = new Set(lines);
  for (const item of lastReading.items) {
    if (item.box) {
      const [first, last] = linesHolding(item);
      const withheld = item.text && (first === last ? touched.has(first) : lines.some((line) => line >= first && line <= last));
      if (!withheld && !(unseenToo && item.unseen && item.first)) continue;
      if (!item.node) veil(item.box.element, item.box.pseudo);
      else if (withheld) swap(item.node, item.data.replace(/\S/g, "█"));
      else swap(item.node, item.text || item.data.replace(/\S/g, "\xa0"));
    } else if (/^(input|textarea|select)$/.test(item.tag)) {
      const { element, control } = item;
      const unread = unseenToo && (!control || (control.value === null && control.role !== "password" && element.type !== "checkbox" && element.type !== "radio" && element.value && !control.name));
      if (showsPassword(control) || unread || touched.has(control?.block)) veil(element);
    }
  }
  return swapped.length + veiled.length;
}

// A PDF carries the title, which may have been withheld.
export function showTitle(title) {
  const node = document.querySelector("title")?.firstChild;
  if (node && node.data !== title) swap(node, title);
}

// False if the page undid a mask, in which case the picture must not be used.
export function unmask() {
  let intact = true;
  for (const [node, data, replacement] of swapped) {
    if (node.data === replacement) node.data = data;
    else intact = false;
    intact &&= node.isConnected;
  }
  for (const [element, pseudoElement, animation] of veiled) {
    intact &&= getComputedStyle(element, pseudoElement).visibility === "hidden";
    animation.cancel();
  }
  [swapped, veiled] = [[], []];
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
