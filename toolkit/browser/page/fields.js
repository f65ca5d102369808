// Focusing, setting and reading back form fields.
import { listenersOn } from "./channel.js";
import { declaredRole, isDisabled, isPassword, markSecret, optionsOf } from "./controls.js";
import { attribute, boundsOf, elementAt, focusedElement, oneLine, select, within } from "./dom.js";
import { centre, height } from "./geometry.js";
import { requireEnabled, reveal } from "./pointer.js";
import { loneChange, noteBeforeTyping } from "./quiet.js";
import { lastReading } from "./read.js";
import { Failure, elementFor, frameKey, knownRef } from "./refs.js";
import { FRAMES } from "./walk.js";

const TYPED_INPUTS = /^(text|email|tel|url|search|password|number)$/;
const SET_INPUTS = /^(date|time|datetime-local|month|week|color|range)$/;

function kindOf(element) {
  if (element instanceof HTMLInputElement) {
    if (TYPED_INPUTS.test(element.type)) return "text";
    if (SET_INPUTS.test(element.type)) return "set";
    return /^(checkbox|radio)$/.test(element.type) ? "toggle" : element.type === "file" ? "file" : "other";
  }
  if (element instanceof HTMLTextAreaElement) return "text";
  if (element instanceof HTMLSelectElement) return "select";
  if (element.isContentEditable) return "rich";
  const role = attribute(element, "role");
  if (/^(slider|spinbutton)$/.test(role) && attribute(element, "aria-valuenow")) return "stepped";
  return ariaToggle(element) || /^(checkbox|radio|switch)$/.test(role) ? "toggle" : "other";
}

const ariaToggle = (element) => attribute(element, "aria-checked") ?? attribute(element, "aria-pressed");

// Null for a checkbox that is partly ticked.
function checkedOf(element) {
  if (element.indeterminate || ariaToggle(element) === "mixed") return null;
  return element.checked ?? ariaToggle(element) === "true";
}

function valueOf(element, kind) {
  if (kind === "rich") return element.innerText.replace(/\n+$/, "");
  if (kind === "stepped") return attribute(element, "aria-valuenow");
  return kind === "text" || kind === "set" ? element.value : "";
}

// A combobox or search widget often wraps the one field that takes the typing.
function fieldIn(element) {
  const inner = kindOf(element) === "other" ? [...select(element, "input, textarea")].filter((each) => kindOf(each) === "text") : [];
  return inner.length === 1 ? inner[0] : element;
}

// Not the index, which shifts when a page drops its "Please choose" entry.
const identityOf = (option) => `${option.value}\n${oneLine(option.label)}`;

function factsOf(element) {
  const kind = kindOf(element);
  const password = isPassword(element);
  return {
    kind,
    password,
    disabled: isDisabled(element),
    readonly: element.readOnly === true,
    trulyPassword: element instanceof HTMLInputElement && element.type === "password",
    type: element instanceof HTMLInputElement ? element.type : "",
    role: declaredRole(element, element.localName, element.getAttributeNames()),
    origin: self.origin,
    ref: knownRef(element) ?? 0,
    checked: checkedOf(element),
    chosen: kind === "select" ? [...element.selectedOptions].map(identityOf) : [],
    expanded: attribute(element, "aria-expanded") === "true",
    multiple: element.multiple === true,
    popup: attribute(element, "aria-haspopup") !== null || attribute(element, "aria-expanded") !== null,
    multiline: kind === "rich" || element instanceof HTMLTextAreaElement,
    maxLength: element.maxLength ?? -1,
    hasSuggestions: element instanceof HTMLInputElement && element.list !== null,
    value: valueOf(element, kind),
  };
}

export const describe = (ref) => factsOf(fieldIn(elementFor(ref)));

// The focused element, or the key of the child frame that holds the focus.
export function describeFocus() {
  const element = focusedElement() ?? document.documentElement;
  return FRAMES.has(element.localName) ? { frame: frameKey(element) } : factsOf(element);
}

// A floating label or a styled stand-in lies over many a field that a person can use.
function onlyDressedUp(element, failure) {
  const seen = lastReading.items.some((item) => item.control?.box.element === element);
  if (!seen || !element.checkVisibility({ visibilityProperty: true })) return false;
  if (failure.facts.failure !== "covered") return true;
  const rect = boundsOf(element);
  const cover = elementAt(...centre(rect));
  return within(cover, element.parentElement?.parentElement ?? element) && height(boundsOf(cover)) <= height(rect) * 3;
}

function usable(element) {
  requireEnabled(element);
  if (element.readOnly) throw new Failure("readonly");
  try {
    reveal(element);
  } catch (failure) {
    if (!onlyDressedUp(element, failure)) throw failure;
  }
  return element;
}

function takeFocus(element) {
  requireEnabled(element);
  element.focus({ preventScroll: true });
  if (!within(focusedElement(), element)) throw new Failure("not_focusable");
}

export const focus = (ref) => takeFocus(fieldIn(elementFor(ref)));

// The field being written to. A page that re-renders may put a twin in its place.
let written = null;

function writtenField() {
  const { element, root } = written;
  if (element.isConnected) return element;
  const isTwin = (other) => other.type === element.type && (other.id || other.name) && other.id === element.id && other.name === element.name;
  const twins = [...root.querySelectorAll(CSS.escape(element.localName))].filter(isTwin);
  const focused = focusedElement();
  if (twins.length === 1) return twins[0];
  if (focused?.localName === element.localName && focused.type === element.type && !knownRef(focused)) return focused;
  throw new Failure("stale_ref");
}

// Focuses a field with all its text selected, or with the caret at the end. No ref: the last one.
export function prepare(ref, replace) {
  const element = ref ? fieldIn(elementFor(ref)) : writtenField();
  if (written && !ref && isPassword(written.element)) markSecret(element);
  if (ref) written = { element, root: element.getRootNode() };
  const facts = factsOf(element);
  if (!/^(text|rich|stepped)$/.test(facts.kind)) return facts;
  noteBeforeTyping(element);
  takeFocus(usable(element));
  if (facts.kind === "rich") {
    getSelection().selectAllChildren(element);
    if (!replace) getSelection().collapseToEnd();
  } else if (facts.kind === "text") {
    if (replace) element.select();
    else getSelection().modify("move", "forward", "documentboundary");
  }
  return facts;
}

// A code is often typed across a row of short boxes, each passing the focus to the next.
function spreadValue(element) {
  if (!(element.maxLength > 0)) return "";
  const fields = [...element.getRootNode().querySelectorAll("input")].filter((each) => kindOf(each) === "text");
  const row = fields.slice(fields.indexOf(element), fields.indexOf(focusedElement()) + 1);
  return row.map((each) => each.value).join("");
}

// `typed` leaves out a completion that the page has added and selected.
export function readBack() {
  const element = writtenField();
  const facts = factsOf(element);
  const completed = element.selectionStart > 0 && element.selectionEnd === facts.value.length;
  return {
    ...facts,
    typed: completed ? facts.value.slice(0, element.selectionStart) : facts.value,
    spread: spreadValue(element),
    replaced: element !== written.element,
    loneMark: facts.kind === "text" ? loneChange(element) : null,
  };
}

// In one step with the check, or the page could move the focus and receive the secret elsewhere.
export function insertSecret(ref, value, anyField) {
  const element = fieldIn(elementFor(ref));
  if (focusedElement() !== element || !(anyField || element.type === "password")) throw new Failure("not_focusable");
  markSecret(element);
  document.execCommand("insertText", false, value);
}

function announce(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

function isValueFor(type, value) {
  if (type === "range") return value.trim() !== "" && Number.isFinite(+value);
  if (type === "color") return /^#[\da-f]{6}$/i.test(value);
  return value === "" || Object.assign(document.createElement("input"), { type, value }).value !== "";
}

export function setValue(ref, value) {
  const element = usable(fieldIn(elementFor(ref)));
  if (!isValueFor(element.type, value)) throw new Failure("bad_format", { type: element.type });
  element.focus({ preventScroll: true });
  element.value = value;
  announce(element);
}

export const options = (ref) =>
  optionsOf(elementFor(ref)).map((option) => ({
    index: option.index,
    identity: identityOf(option),
    label: oneLine(option.label),
    value: option.value,
    disabled: option.matches(":disabled"),
    selected: option.selected,
  }));

export function choose(ref, indices) {
  const element = usable(elementFor(ref));
  element.focus({ preventScroll: true });
  if (element.multiple) for (const option of element.options) option.selected = indices.includes(option.index);
  else element.selectedIndex = indices[0];
  announce(element);
}

// Only real links count: plain text may be the agent's own words, echoed by a search box.
export function linksTo(url) {
  const address = URL.parse(url)?.href;
  return lastReading.items.some((item) => item.control?.href && item.element.href === address);
}

// Null unless following the link would simply request this address.
export function linkAddress(ref) {
  const link = elementFor(ref).closest("a[href]");
  const plain = link && /^https?:/.test(link.href) && !link.getAttribute("href").startsWith("#");
  return plain && !link.hasAttribute("download") && !link.hasAttribute("onclick") && !listenersOn(link) ? link.href : null;
}

export const passwords = () => [...document.querySelectorAll("input")].filter(isPassword).map((field) => field.value);
