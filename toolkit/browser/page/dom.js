// A form's fields shadow its properties even in an isolated world (<input name=firstChild>),
// so nodes that may be forms are reached through the prototypes.
const getter = (type, name) => {
  const get = Object.getOwnPropertyDescriptor(type.prototype, name).get;
  return (node) => get.call(node);
};
export const firstChild = getter(Node, "firstChild");
export const nextSibling = getter(Node, "nextSibling");
export const nodeType = getter(Node, "nodeType");
export const parentNode = getter(Node, "parentNode");
export const tagOf = getter(Element, "localName");
export const rootElement = getter(Document, "documentElement");
export const bodyElement = getter(Document, "body");
const openRoot = getter(Element, "shadowRoot");
const assignedSlot = getter(Element, "assignedSlot");
const { getAttribute, getBoundingClientRect, getClientRects, matches, querySelectorAll } =
  Element.prototype;

export const attribute = (element, name) => getAttribute.call(element, name);
export const is = (element, selector) => matches.call(element, selector);
export const select = (element, selector) => querySelectorAll.call(element, selector);
export const lineRects = (element) => getClientRects.call(element);
export const property = (element, name) => Reflect.get(Element.prototype, name, element);
export const edges = ({ left, top, right, bottom }) => ({ left, top, right, bottom });
export const boundsOf = (element) => edges(getBoundingClientRect.call(element));
export const rectOf = (box) => (box.rect ??= boundsOf(box.element));

export const closedRoots = new Map();
export const shadowOf = (element) =>
  openRoot(element) ?? (closedRoots.size ? closedRoots.get(element) : undefined);

export function flatParent(node) {
  const parent = (nodeType(node) === 1 && assignedSlot(node)) || parentNode(node);
  return parent instanceof ShadowRoot ? parent.host : parent;
}

export function within(node, ancestor) {
  for (; node; node = flatParent(node)) if (node === ancestor) return true;
  return false;
}

export function focusedElement() {
  let element = document.activeElement;
  while (element && shadowOf(element)?.activeElement) element = shadowOf(element).activeElement;
  return element;
}

export function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  while (element) {
    const inner = shadowOf(element)?.elementFromPoint(x, y);
    if (!inner || inner === element || !within(inner, element)) break;
    element = inner;
  }
  return element;
}

// The reader marks up its lines with the lowest control characters, so no page may supply one.
// eslint-disable-next-line no-control-regex
const MARKERS = /[\x00-\x08]/g;
export const unmarked = (text) => text.replace(MARKERS, "");
export const oneLine = (text) => unmarked(text).replace(/[ \t\n\r\f\xa0]+/g, " ").trim();
export const cut = (text, most) => (text.length > most ? text.slice(0, most - 1) + "…" : text);
