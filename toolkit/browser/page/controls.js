// Which boxes are things to act on, and the role, name and state of each.
import { rectOf } from "./boxes.js";
import { listenersOn } from "./channel.js";
import { attribute, cut, is, oneLine, property, select, unmarked } from "./dom.js";
import { height, width } from "./geometry.js";
import { FIELDS, authoredName, visibleText } from "./names.js";
import { fieldTextShows, seeBox } from "./sight.js";

const LONGEST_LABEL = 150;
const LONGEST_NAME = 400;
const LONGEST_VALUE = 20000;
const MOST_GUESSED_PARTS = 2000;
const TALLEST_BLANK_CONTROL = 200;
// Icon fonts draw with private-use characters.
const READABLE = /[^\s\ue000-\uf8ff]/;
const INPUT_ROLES = new Map(Object.entries({
  text: "textbox", email: "textbox", tel: "textbox", url: "textbox", search: "searchbox",
  submit: "button", reset: "button", button: "button", image: "button", range: "slider",
}));
const ARIA_ROLES = new Set("button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option combobox textbox searchbox slider spinbutton treeitem".split(" "));
const GUESSED_ROLES = new Set(["clickable", "draggable", "hoverable", "dropzone", "scrollable"]);
const NEVER_GUESSED = new Set(["html", "body", "form", "iframe", "br", "option"]);
const secretFields = new WeakSet();

// Stays true after a "show password" button has made the field plain text.
export function isPassword(element) {
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    const masked = element.type === "password" || getComputedStyle(element).webkitTextSecurity !== "none";
    if (masked || element.autocomplete.endsWith("-password")) secretFields.add(element);
  }
  return secretFields.has(element);
}

export const markSecret = (element) => secretFields.add(element);

export const showsPassword = (control) =>
  control?.role === "password" && control.box.element.type !== "password" && control.box.element.value !== "";

export const isDisabled = (element) =>
  is(element, ":disabled") || Element.prototype.closest.call(element, "[aria-disabled=true], [inert]") !== null;

export function declaredRole(element, tag, attributes) {
  if (tag === "input" && element instanceof HTMLInputElement) {
    if (isPassword(element)) return "password";
    if (attribute(element, "role") === "combobox") return "combobox";
    return INPUT_ROLES.get(element.type) ?? element.type;
  }
  if (tag === "select" && element instanceof HTMLSelectElement) return "select";
  if (tag === "textarea" && element instanceof HTMLTextAreaElement) return isPassword(element) ? "password" : "textbox";
  if (tag === "form") return "";
  if (attributes.includes("role") && ARIA_ROLES.has(attribute(element, "role"))) return attribute(element, "role");
  if (tag === "a" && attributes.includes("href")) return "link";
  if (tag === "button" || tag === "summary") return "button";
  if (tag === "canvas") return "canvas";
  if (tag === "body") return element.isContentEditable ? "textbox" : "";
  const startsEditor = attributes.includes("contenteditable") && element.isContentEditable && !element.parentElement?.isContentEditable;
  return startsEditor ? "textbox" : "";
}

function guessedRole(box, attributes) {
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

export function optionsOf(element) {
  const offered = (option) => getComputedStyle(option).display !== "none" && !option.parentElement.hidden;
  return [...element.options].filter(offered);
}

const newControl = (box, role) => ({
  box, role, name: "", authored: "", value: null, options: null, states: "", href: "",
  wraps: false, ref: 0, block: -1,
});

function describeState(control, attributes, legible) {
  const { element, tag } = control.box;
  const { role } = control;
  const states = [];
  if (role === "password") states.push(element.value && "filled");
  else if (tag === "input" && (role === "checkbox" || role === "radio")) states.push(element.indeterminate ? "mixed" : element.checked && "checked");
  else if (role === "file") control.value = oneLine([...element.files].map((file) => file.name).join(", ")) || null;
  else if (role === "select") {
    control.options = legible ? optionsOf(element).map((option) => cut(oneLine(option.label), 100)) : [];
    control.value = legible ? [...element.selectedOptions].map((option) => cut(oneLine(option.label), 100)).join(", ") || null : null;
    states.push(element.multiple && "multiple");
  } else if (FIELDS.has(tag) && role !== "button") {
    control.value = legible && element.value ? cut(unmarked(element.value), LONGEST_VALUE) : null;
    if (role === "slider") states.push(`${+element.min || 0}..${element.max === "" ? 100 : +element.max}`);
  } else if (role === "canvas") states.push(`${Math.round(width(rectOf(control.box)))}x${Math.round(height(rectOf(control.box)))}`);
  else if (tag === "summary") states.push(element.parentElement?.open ? "expanded" : "collapsed");
  for (const name of attributes) {
    if (name === "required" || name === "readonly") states.push(name);
    else if (name.startsWith("aria-")) {
      const value = attribute(element, name);
      if (name === "aria-expanded") states.push(value === "true" ? "expanded" : "collapsed");
      else if (name === "aria-valuenow" && !FIELDS.has(tag) && Number.isFinite(+value)) control.value = String(+value);
      else if (value === "true" && /^aria-(checked|selected|pressed|invalid|required|disabled)$/.test(name)) states.push(name.slice(5));
    }
  }
  if (role !== "link" && is(element, ":disabled")) states.push("disabled");
  if (states.length) control.states = [...new Set(states.filter(Boolean))].join(" ");
}

// A field is named by its visible label. A styled checkbox or upload is often itself invisible.
function fieldControl(box, role, label, items, view, attributes) {
  const labelText = label ? visibleText(items, label) : "";
  const standsIn = /^(checkbox|radio|file|select|slider)$/.test(role);
  const hidden = seeBox(box, view, standsIn && box.ownOpacity < 0.1 ? box.parent.opacity : box.opacity);
  const legible = !hidden && (/^(slider|color)$/.test(role) || box.ownOpacity < 0.1 || fieldTextShows(box, view));
  const byLabel = standsIn && role !== "select" && label && (labelText || !seeBox(label, view));
  if (hidden && !byLabel) return null;
  const control = newControl(box, role);
  if (role === "button" && box.element.type !== "image") {
    control.name = legible ? oneLine(box.element.value) || box.element.type : "";
  } else if (labelText) {
    control.name = cut(labelText, LONGEST_LABEL);
    const others = select(label.element, "a[href], button").length;
    if (labelText.length <= LONGEST_LABEL && !others) {
      for (let i = label.index + 1; i < label.end; i++) if (items[i].box) items[i].taken = control;
    }
  }
  if (!control.name) control.authored = authoredName(items, box, true);
  describeState(control, attributes, legible);
  return control;
}

function draws(items, box) {
  for (let i = box.index; i < box.end; i++) if (items[i].drawn || items[i].tag === "svg") return true;
  return parseFloat(box.style.borderTopWidth) + parseFloat(box.style.borderBottomWidth) > 0 || /[\ue000-\uf8ff]/.test(box.element.textContent);
}

// A link round a floated or positioned picture has no area of its own.
function anyPartSeen(items, box, view) {
  if (!seeBox(box, view)) return true;
  for (let i = box.index + 1; i < box.end; i++) if (items[i].drawn && !seeBox(items[i], view)) return true;
  return false;
}

// A listener on a whole region serves the controls inside it, and is no control itself.
function onlyServesOthers(box, role, items, { large, nests }) {
  if (!GUESSED_ROLES.has(role) || role === "scrollable" || role === "dropzone") return false;
  if (box.cursor !== box.parent.cursor) return role === "clickable" && nests && isFilledByOneControl(items, box);
  return large || (nests && (role === "hoverable" || !hasOwnText(items, box)));
}

function isFilledByOneControl(items, box) {
  const area = (each) => width(rectOf(each)) * height(rectOf(each));
  for (let i = box.index + 1; i < box.end; i++) {
    if (items[i].control) return area(items[i]) >= area(box) * 0.9;
    if (items[i].text) break;
  }
  return false;
}

// Null if a person would not know that anything is there.
function textlessName(box, role, items, view, nests) {
  if (!anyPartSeen(items, box, view)) return null;
  const shows = draws(items, box);
  if (role === "hoverable" && !shows) return null;
  const onlyHiddenText = !shows && role !== "textbox" && /\S/.test(box.element.textContent);
  const emptyRegion = !shows && role === "clickable" && box.cursor === box.parent.cursor && height(rectOf(box)) > TALLEST_BLANK_CONTROL;
  if (!nests && (onlyHiddenText || emptyRegion)) return null;
  return authoredName(items, box, shows || GUESSED_ROLES.has(role));
}

function elementControl(box, role, items, view, attributes, lastControl) {
  const nests = lastControl < box.end;
  const vast = GUESSED_ROLES.has(role) && box.end - box.index > MOST_GUESSED_PARTS;
  const text = vast ? "…" : visibleText(items, box);
  const large = vast || text.length > LONGEST_NAME;
  if (onlyServesOthers(box, role, items, { large, nests })) return null;
  const control = newControl(box, role);
  control.wraps = nests || large || role === "scrollable";
  if (!READABLE.test(text)) {
    control.authored = textlessName(box, role, items, view, nests);
    if (control.authored === null) return null;
  } else if (role === "textbox" && !control.wraps) {
    control.value = text;
    control.authored = authoredName(items, box, false);
  } else if (!control.wraps) control.name = text;
  if (role === "link" && box.tag === "a") control.href = attribute(box.element, "href") ?? "";
  describeState(control, attributes, true);
  return control;
}

function hasOwnText(items, box) {
  const rect = rectOf(box);
  if (width(rect) * height(rect) > (innerWidth * innerHeight) / 4) return false;
  for (let i = box.index + 1; i < box.end; i++) {
    if (items[i].control) i = items[i].end - 1;
    else if (items[i].text) return true;
  }
  return false;
}

// A list with one listener for all its entries: each entry needs a ref of its own.
function delegatedEntries(items, box) {
  const entries = [];
  for (let i = box.index + 1; i < box.end; i++) {
    const item = items[i];
    if (item.box) {
      if (item.text) return [];
    } else {
      entries.push(item);
      i = item.end - 1;
    }
  }
  if (entries.length === 1) return delegatedEntries(items, entries[0]);
  const alike = entries.every((entry) => entry.tag === entries[0].tag && !entry.inline);
  return alike && /^(li|tr|div|td|p)$/.test(entries[0]?.tag) && box.cursor !== "pointer" ? entries : [];
}

// Sets `control` on each box that is one. Inner boxes go first, so that outer ones know of them.
export function findControls(items, view) {
  const labels = new Map();
  const candidates = [];
  let declaredUntil = 0;
  for (const box of items) {
    if (box.box) continue;
    const { element, tag } = box;
    const attributes = Element.prototype.getAttributeNames.call(element);
    if (tag === "label" && element.control && (!labels.has(element.control) || !visibleText(items, labels.get(element.control)))) {
      labels.set(element.control, box);
    }
    let role = declaredRole(element, tag, attributes);
    if (role) declaredUntil = Math.max(declaredUntil, role === "treeitem" ? 0 : box.end);
    else if (box.index >= declaredUntil) role = guessedRole(box, attributes);
    if (tag === "label" && element.control) declaredUntil = Math.max(declaredUntil, box.end);
    if (role) candidates.push([box, role, attributes]);
  }
  let lastControl = Infinity;
  for (const [box, role, attributes] of candidates.reverse()) {
    const label = labels.get(box.element);
    if (FIELDS.has(box.tag) && box.element instanceof HTMLElement) {
      labels.delete(box.element);
      box.control = fieldControl(box, role, label, items, view, attributes);
    } else {
      const entries = role === "clickable" && lastControl >= box.end && property(box.element, "childElementCount") ? delegatedEntries(items, box) : [];
      const small = entries.length > 1 && entries.length <= 200 && width(rectOf(box)) * height(rectOf(box)) < innerWidth * innerHeight * 0.9;
      for (const entry of small ? entries : []) entry.control = elementControl(entry, role, items, view, [], Infinity);
      if (small) lastControl = box.index;
      else box.control = elementControl(box, role, items, view, attributes, lastControl);
    }
    if (box.control) lastControl = box.index;
  }
  // An input with display: none has no box, so its label stands where it would.
  for (const [element, label] of labels) {
    if (!/^(checkbox|radio|file)$/.test(element.type) || label.control) continue;
    const standIn = { ...label, element, tag: "input", end: label.index + 1 };
    label.control = fieldControl(standIn, element.type, label, items, view, element.getAttributeNames());
    if (label.control) label.control.wraps = true;
  }
}
