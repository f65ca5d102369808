// Which elements act as controls without saying so, judged by their listeners and their cursors.
import { listenersOn } from "./channel.js";
import { attribute, rectOf } from "./dom.js";
import { height, width } from "./geometry.js";

export const GUESSED_ROLES = new Set(["clickable", "draggable", "hoverable", "dropzone", "scrollable"]);
const NEVER_GUESSED = new Set(["html", "body", "form", "iframe", "br", "option"]);
const MOST_ENTRIES = 200;

const boxArea = (box) => width(rectOf(box)) * height(rectOf(box));
const shareOfScreen = (box) => boxArea(box) / (innerWidth * innerHeight);

export function guessedRole(box, attributes) {
  const { element, tag, cursor, parent } = box;
  if (NEVER_GUESSED.has(tag) || (tag === "label" && element.control)) return "";
  let listens = listenersOn(element);
  let focusable = false;
  for (const name of attributes) {
    if (name === "draggable" && attribute(element, name) === "true") return "draggable";
    if (name === "tabindex") focusable = attribute(element, name) >= 0;
    else if (/^on(click|dblclick|mousedown|mouseup|pointerdown)$/.test(name)) listens += "c";
    else if (name === "onmouseover" || name === "onmouseenter") listens += "h";
    else if (name === "ondrop") listens += "d";
  }
  if (cursor !== parent.cursor) {
    if (cursor === "pointer") return "clickable";
    if (cursor === "move" || cursor === "grab" || cursor.endsWith("-resize")) return "draggable";
  }
  if (listens.includes("d")) return "dropzone";
  if (box.scrolls) return "scrollable";
  if (listens.includes("c") || (focusable && tag !== "pre")) return "clickable";
  return listens || box.hidesPopup ? "hoverable" : "";
}

// A listener on a whole region serves the controls inside it, and is no control itself.
export function onlyServesOthers(box, role, items, { large, nests }) {
  if (!GUESSED_ROLES.has(role) || role === "scrollable" || role === "dropzone") return false;
  if (box.cursor !== box.parent.cursor) return role === "clickable" && nests && isFilledByOneControl(items, box);
  return large || (nests && (role === "hoverable" || !hasOwnText(items, box)));
}

function isFilledByOneControl(items, box) {
  for (let i = box.index + 1; i < box.end; i++) {
    if (items[i].control) return boxArea(items[i]) >= boxArea(box) * 0.9;
    if (items[i].text) break;
  }
  return false;
}

function hasOwnText(items, box) {
  if (shareOfScreen(box) > 0.25) return false;
  for (let i = box.index + 1; i < box.end; i++) {
    if (items[i].control) i = items[i].end - 1;
    else if (items[i].text) return true;
  }
  return false;
}

// Empty if the box has text of its own.
function childBoxes(items, box) {
  const children = [];
  for (let i = box.index + 1; i < box.end; i++) {
    const item = items[i];
    if (item.box && item.text) return [];
    if (item.box) continue;
    children.push(item);
    i = item.end - 1;
  }
  return children;
}

// A list with one listener for all its entries: each entry needs a ref of its own.
export function delegatedEntries(items, box) {
  let list = box;
  let entries = childBoxes(items, list);
  while (entries.length === 1 && entries[0].tag !== "tr") {
    [list] = entries;
    entries = childBoxes(items, list);
  }
  if (!entries.length || entries.length > MOST_ENTRIES || list.cursor === "pointer") return [];
  const alike = entries.every((entry) => entry.tag === entries[0].tag && !entry.inline);
  return alike && /^(li|tr|div|td|p)$/.test(entries[0].tag) && shareOfScreen(box) < 0.9 ? entries : [];
}
