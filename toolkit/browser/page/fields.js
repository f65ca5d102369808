// Focusing, setting and reading back form fields.
import { listenersOn } from "./channel.js";
import { declaredRole, isDisabled, isPassword, optionsOf } from "./controls.js";
import { attribute, focusedElement, oneLine, select, within } from "./dom.js";
import { reveal } from "./pointer.js";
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
  return attribute(element, "aria-checked") ?? attribute(element, "aria-pressed") ? "toggle" : "other";
}

// A combobox or search widget often wraps the one field that takes the typing.
function fieldIn(element) {
  const inner = kindOf(element) === "other" ? [...select(element, "input, textarea")].filter((each) => kindOf(each) === "text") : [];
  return inner.length === 1 ? inner[0] : element;
}

function factsOf(element) {
  const kind = kindOf(element);
  const password = isPassword(element);
  return {
    kind,
    password,
    disabled: isDisabled(element),
    trulyPassword: element instanceof HTMLInputElement && element.type === "password",
    type: element instanceof HTMLInputElement ? element.type : "",
    role: declaredRole(element, element.localName, element.getAttributeNames()),
    origin: self.origin,
    ref: knownRef(element) ?? 0,
    checked: element.checked ?? (attribute(element, "aria-checked") ?? attribute(element, "aria-pressed")) === "true",
    expanded: attribute(element, "aria-expanded") === "true",
    multiple: element.multiple === true,
    popup: attribute(element, "aria-haspopup") !== null || attribute(element, "aria-expanded") !== null,
    multiline: kind === "rich" || element instanceof HTMLTextAreaElement,
    value: kind === "rich" ? element.innerText : kind === "text" || kind === "set" ? element.value : "",
  };
}

export const describe = (ref) => factsOf(fieldIn(elementFor(ref)));

// The focused element, or the key of the child frame that holds the focus.
export function describeFocus() {
  const element = focusedElement() ?? document.documentElement;
  return FRAMES.has(element.localName) ? { frame: frameKey(element) } : factsOf(element);
}

function usable(ref) {
  const element = fieldIn(elementFor(ref));
  if (isDisabled(element) && !element.closest("[inert]")) throw new Failure("disabled");
  if (element.readOnly) throw new Failure("readonly");
  try {
    reveal(element);
  } catch (failure) {
    // A floating label or a styled stand-in may lie over a field that the last reading could see.
    const seen = lastReading.items.some((item) => item.control?.box.element === element);
    if (!seen || !element.checkVisibility({ visibilityProperty: true }) || failure.facts.failure === "covered" && coveredByOverlay(element)) throw failure;
  }
  return element;
}

function coveredByOverlay(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  const hit = document.elementFromPoint(left + width / 2, top + height / 2);
  return !within(hit, element.parentElement?.parentElement ?? element) || hit.getBoundingClientRect().height > height * 3;
}

function takeFocus(element) {
  element.focus({ preventScroll: true });
  if (!within(focusedElement(), element)) throw new Failure("not_focusable");
}

export const focus = (ref) => takeFocus(fieldIn(elementFor(ref)));

// Focuses a field with all its text selected, or with the caret at the end.
export function prepare(ref, replace) {
  const facts = describe(ref);
  if (facts.kind !== "text" && facts.kind !== "rich") return facts;
  const element = usable(ref);
  takeFocus(element);
  if (facts.kind === "rich") {
    getSelection().selectAllChildren(element);
    if (!replace) getSelection().collapseToEnd();
  } else if (replace) element.select();
  else getSelection().modify("move", "forward", "documentboundary");
  return facts;
}

// In one step with the check, or the page could move the focus and receive the secret elsewhere.
export function insertSecret(ref, value, anyField) {
  const element = fieldIn(elementFor(ref));
  if (focusedElement() !== element || !(anyField || element.type === "password")) throw new Failure("not_focusable");
  document.execCommand("insertText", false, value);
}

function announce(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

export function setValue(ref, value) {
  const element = usable(ref);
  const probe = Object.assign(document.createElement("input"), { type: element.type, value });
  const valid = element.type === "range" ? value.trim() && Number.isFinite(+value) : element.type === "color" ? /^#[\da-f]{6}$/i.test(value) : probe.value || !value;
  if (!valid) throw new Failure("bad_format", { type: element.type });
  element.focus({ preventScroll: true });
  element.value = value;
  announce(element);
}

export const options = (ref) =>
  optionsOf(elementFor(ref)).map((option) => ({
    index: option.index,
    label: oneLine(option.label),
    value: option.value,
    disabled: option.matches(":disabled"),
    selected: option.selected,
  }));

export function choose(ref, indices) {
  const element = usable(ref);
  element.focus({ preventScroll: true });
  if (element.multiple) for (const option of element.options) option.selected = indices.includes(option.index);
  else element.selectedIndex = indices[0];
  announce(element);
}

export function linksTo(url) {
  const address = (href) => URL.parse(href)?.href;
  return lastReading.items.some((item) => (item.box ? item.text.split(/\s/).includes(url) : item.control?.href && item.element.href === address(url)));
}

// Null unless following the link would simply request this address.
export function linkAddress(ref) {
  const link = elementFor(ref).closest("a[href]");
  const plain = link && /^https?:/.test(link.href) && !link.getAttribute("href").startsWith("#");
  return plain && !link.hasAttribute("download") && !link.hasAttribute("onclick") && !listenersOn(link) ? link.href : null;
}

export const passwords = () => [...document.querySelectorAll("input")].filter(isPassword).map((field) => field.value);
