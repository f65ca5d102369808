// Which boxes are things to act on, and the role, name and state of each.
import { attribute, cut, is, oneLine, rectOf, select, unmarked } from "./dom.js";
import { height, width } from "./geometry.js";
import { GUESSED_ROLES, delegatedEntries, guessedRole, onlyServesOthers } from "./guessing.js";
import { FIELDS, authoredName, visibleText } from "./names.js";
import { fieldTextShows, seeBox } from "./sight.js";

const LONGEST_LABEL = 150;
const LONGEST_OPTION = 100;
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
const ARIA_STATES = /^aria-(checked|selected|pressed|invalid|required|disabled)$/;
// Their text as one name would lose its columns.
const HOLDS_CELLS = /^(table|thead|tbody|tr)$/;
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

export const isDisabled = (element) =>
  is(element, ":disabled") || Element.prototype.closest.call(element, "[aria-disabled=true], [inert]") !== null;

// A combobox may call the caption that shows its choice a textbox, though it takes no text.
function ariaRole(element) {
  const role = attribute(element, "role");
  const isCaption = role === "textbox" && !element.isContentEditable && element.parentElement?.closest("[role=combobox]");
  return isCaption ? "" : role;
}

export function declaredRole(element, tag, attributes) {
  if (tag === "input" && element instanceof HTMLInputElement) {
    if (isPassword(element)) return "password";
    if (attribute(element, "role") === "combobox") return "combobox";
    return INPUT_ROLES.get(element.type) ?? element.type;
  }
  if (tag === "select" && element instanceof HTMLSelectElement) return "select";
  if (tag === "textarea" && element instanceof HTMLTextAreaElement) return isPassword(element) ? "password" : "textbox";
  if (tag === "form") return "";
  if (attributes.includes("role") && ARIA_ROLES.has(attribute(element, "role"))) return ariaRole(element);
  if (tag === "a" && attributes.includes("href")) return "link";
  if (tag === "button" || tag === "summary") return "button";
  if (tag === "canvas") return "canvas";
  if (tag === "body") return element.isContentEditable ? "textbox" : "";
  const startsEditor = attributes.includes("contenteditable") && element.isContentEditable && !element.parentElement?.isContentEditable;
  return startsEditor ? "textbox" : "";
}

export function optionsOf(element) {
  const offered = (option) => getComputedStyle(option).display !== "none" && !option.parentElement.hidden;
  return [...element.options].filter(offered);
}

const newControl = (box, role) => ({
  box, role, name: "", authored: "", value: null, options: null, states: "", href: "",
  legible: false, wraps: false, ref: 0, block: -1,
});

const optionLabel = (option) => cut(oneLine(option.label), LONGEST_OPTION);

// Sets the value of one of the browser's own controls, and returns its state.
function describeNative(control, legible) {
  const { element, tag } = control.box;
  const { role } = control;
  if (role === "password") return element.value && "filled";
  if (role === "canvas") return `${Math.round(width(rectOf(control.box)))}x${Math.round(height(rectOf(control.box)))}`;
  if (tag === "summary") return element.parentElement?.open ? "expanded" : "collapsed";
  if (!FIELDS.has(tag) || role === "button") return "";
  if (role === "checkbox" || role === "radio") return element.indeterminate ? "mixed" : element.checked && "checked";
  if (role === "file") {
    control.value = oneLine([...element.files].map((file) => file.name).join(", ")) || null;
    return "";
  }
  if (role === "select") {
    control.options = legible ? optionsOf(element).map(optionLabel) : [];
    control.value = (legible && [...element.selectedOptions].map(optionLabel).join(", ")) || null;
    return element.multiple && "multiple";
  }
  control.value = legible && element.value ? cut(unmarked(element.value), LONGEST_VALUE) : null;
  if (role === "slider") return `${+element.min || 0}..${element.max === "" ? 100 : +element.max}`;
  return tag === "textarea" && "multiline";
}

// False if the field's value could not be seen when it was last judged.
export function refreshState(control) {
  const { element, tag } = control.box;
  if (!control.legible || (control.role !== "password" && isPassword(element)) || !FIELDS.has(tag)) return false;
  control.states = "";
  describeState(control, element.getAttributeNames(), true);
  return true;
}

function describeState(control, attributes, legible) {
  control.legible = legible;
  const { element, tag } = control.box;
  const states = [describeNative(control, legible)];
  for (const name of attributes) {
    if (name === "required" || name === "readonly") states.push(name);
    if (!name.startsWith("aria-")) continue;
    const value = attribute(element, name);
    if (name === "aria-expanded") states.push(value === "true" ? "expanded" : "collapsed");
    else if (name === "aria-valuenow" && !FIELDS.has(tag) && Number.isFinite(+value)) control.value = String(+value);
    else if (value === "true" && ARIA_STATES.test(name)) states.push(name.slice("aria-".length));
  }
  if (control.role !== "link" && is(element, ":disabled")) states.push("disabled");
  if (states.some(Boolean)) control.states = [...new Set(states.filter(Boolean))].join(" ");
}

// A field is named by its visible label. A styled checkbox or upload is often itself invisible.
function fieldControl(box, role, label, items, view, attributes) {
  const labelText = label ? visibleText(items, label) : "";
  const standsIn = /^(checkbox|radio|file|select|slider)$/.test(role);
  // A see-through list lies over the widget that draws it, and is about that widget's size.
  const overlays = standsIn && (role !== "select" || (box.parent.tag !== "body" && height(rectOf(box.parent)) <= 4 * height(rectOf(box))));
  const hidden = seeBox(box, view, overlays && box.ownOpacity < 0.1 ? box.parent.opacity : box.opacity);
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

function elementControl(box, role, items, view, attributes, nests) {
  const vast = GUESSED_ROLES.has(role) && box.end - box.index > MOST_GUESSED_PARTS;
  const text = vast ? "…" : visibleText(items, box);
  const large = vast || text.length > LONGEST_NAME;
  if (onlyServesOthers(box, role, items, { large, nests })) return null;
  const control = newControl(box, role);
  control.wraps = nests || large || role === "scrollable" || HOLDS_CELLS.test(box.tag);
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

// Each box that may be a control, and the label of each field.
function findCandidates(items) {
  const labels = new Map();
  const candidates = [];
  let declaredUntil = 0; // nothing is guessed at inside a declared control or a label
  for (const box of items) {
    if (box.box) continue;
    const { element, tag } = box;
    const attributes = Element.prototype.getAttributeNames.call(element);
    const declared = declaredRole(element, tag, attributes);
    const role = declared || (box.index >= declaredUntil ? guessedRole(box, attributes) : "");
    if (role) candidates.push([box, role, attributes]);
    const field = tag === "label" && element.control;
    if (field && !(labels.has(field) && visibleText(items, labels.get(field)))) labels.set(field, box);
    if (field || (declared && declared !== "treeitem")) declaredUntil = Math.max(declaredUntil, box.end);
  }
  return { candidates, labels };
}

// An input with display: none has no box, so its label stands where it would.
function standInFor(element, label, items, view) {
  if (!/^(checkbox|radio|file)$/.test(element.type) || label.control) return;
  const box = { ...label, element, tag: "input", end: label.index + 1 };
  label.control = fieldControl(box, element.type, label, items, view, element.getAttributeNames());
  if (label.control) label.control.wraps = true;
}

// Sets `control` on each box that is one. Inner boxes go first, so that outer ones know of them.
export function findControls(items, view) {
  const { candidates, labels } = findCandidates(items);
  let lastControl = Infinity;
  for (const [box, role, attributes] of candidates.reverse()) {
    const nests = lastControl < box.end;
    const entries = role === "clickable" && !nests ? delegatedEntries(items, box) : [];
    if (FIELDS.has(box.tag) && box.element instanceof HTMLElement) {
      box.control = fieldControl(box, role, labels.get(box.element), items, view, attributes);
      labels.delete(box.element);
    } else if (entries.length) {
      for (const entry of entries) entry.control = elementControl(entry, role, items, view, [], false);
    } else box.control = elementControl(box, role, items, view, attributes, nests);
    if (box.control || entries.length) lastControl = box.index;
  }
  for (const [element, label] of labels) standInFor(element, label, items, view);
}
