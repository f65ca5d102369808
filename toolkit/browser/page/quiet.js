// Typing seldom changes anything but its own field, and then that field is all we need to read.
import { markOf } from "./blocks.js";
import { refreshState } from "./controls.js";
import { bodyElement } from "./dom.js";

let controls = null;
let before = null;
const observer = new MutationObserver(disturb);

function disturb() {
  controls = null;
  observer.disconnect();
}

// One observer sees neither into shadow roots nor into frames.
export function watchSince(items, isOneTree) {
  disturb();
  if (!isOneTree) return;
  controls = new Map(items.filter((item) => item.control?.ref).map(({ control }) => [control.box.element, control]));
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
}

// What can change with no mutation: text that a style rule shows, and the other fields.
function outlook(except) {
  const fields = [...document.querySelectorAll("input, textarea, select")].filter((field) => field !== except);
  return [location.href, bodyElement(document)?.innerText, ...fields.map((field) => `${field.value} ${field.checked}`)].join("\n");
}

export function noteBeforeTyping(field) {
  before = controls?.has(field) ? outlook(field) : null;
}

// The field's new mark, or null if the whole page has to be read.
export function loneChange(field) {
  if (observer.takeRecords().length) disturb();
  const control = controls?.get(field);
  if (!control || before === null || outlook(field) !== before) return null;
  return refreshState(control) ? markOf(control, {}) : null;
}
