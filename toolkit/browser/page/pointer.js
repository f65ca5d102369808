// Finding a point where the mouse really reaches an element, and making sure that it did.
import { declaredRole, isDisabled } from "./controls.js";
import { boundsOf, edges, elementAt, flatParent, is, lineRects, nodeType, select, tagOf, within } from "./dom.js";
import { centre, height, holds, intersect, width } from "./geometry.js";
import { Failure, elementFor, frameElement, knownRef } from "./refs.js";

const SPOTS = [[0.5, 0.5], [0.2, 0.5], [0.8, 0.5], [0.5, 0.2], [0.5, 0.8], [0.05, 0.1], [0.95, 0.1], [0.05, 0.9], [0.95, 0.9]];
const TALLEST_STAND_IN = 80;
const viewport = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

// What a person presses to work this element. A transparent checkbox is drawn by what is round it.
export function surfacesOf(element) {
  const surfaces = [element, ...(element.labels ?? [])];
  const parent = element instanceof HTMLInputElement && getComputedStyle(element).opacity < 0.1 && element.parentElement;
  const standsIn = parent && height(boundsOf(parent)) <= TALLEST_STAND_IN && select(parent, "input, button, a").length === 1;
  return standsIn && surfaces.length === 1 ? [element, parent] : surfaces;
}

export function* outwardsFrom(node) {
  for (; node && nodeType(node) === 1; node = flatParent(node)) yield node;
}

// A point on a control inside ours would press that one, so it is the last resort.
export function reach(hit, surfaces) {
  let nested = false;
  for (const node of outwardsFrom(hit)) {
    if (surfaces.includes(node)) return nested ? "nested" : "direct";
    nested ||= Boolean(knownRef(node) || declaredRole(node, tagOf(node), Element.prototype.getAttributeNames.call(node)));
  }
  return "";
}

function findPoint(element) {
  const surfaces = surfacesOf(element);
  const found = { point: null, cover: null };
  for (const part of [...surfaces, ...[...select(element, "*")].slice(0, 8)]) {
    for (const line of [...lineRects(part)].slice(0, 4)) {
      const rect = intersect(edges(line), viewport());
      if (width(rect) < 1 || height(rect) < 1) continue;
      for (const [across, down] of SPOTS) {
        const point = [rect.left + width(rect) * across, rect.top + height(rect) * down];
        const hit = elementAt(...point);
        const how = reach(hit, surfaces);
        if (how === "direct") return { point };
        if (how) found.point ??= point;
        else found.cover ??= hit;
      }
    }
  }
  return found;
}

let lastCover = null;

export function covered(cover, element) {
  lastCover = cover;
  if (!cover || within(element, cover)) {
    return new Failure(cover && getComputedStyle(element).pointerEvents === "none" ? "disabled" : "not_visible");
  }
  // The banner or dialog is the outermost positioned thing that is not also round the target.
  for (let node = cover; nodeType(node) === 1 && !within(element, node); node = flatParent(node)) {
    if (getComputedStyle(node).position !== "static") lastCover = node;
  }
  return new Failure("covered");
}

// Asked after a fresh reading, so that a cover which has only just appeared has its refs.
export const coverControls = () =>
  lastCover ? [lastCover, ...select(lastCover, "*")].map(knownRef).filter(Boolean).slice(0, 6) : [];

export function reveal(element) {
  let found = findPoint(element);
  let scrolled = false;
  for (const block of ["center", "end", "start"]) {
    if (found.point) break;
    const surface = surfacesOf(element).findLast((each) => width(boundsOf(each)) > 1) ?? element;
    surface.scrollIntoView({ block, inline: "center", behavior: "instant" });
    scrolled = true;
    found = findPoint(element);
  }
  if (!found.point) throw covered(found.cover, element);
  return { point: found.point, scrolled };
}

// A tab or a menu entry is often only a frame round the link that does the work.
function captionOf(element) {
  if (!is(element, "[role=tab], [role=menuitem], [role=option]")) return element;
  const inner = select(element, "a[href], button");
  return inner.length === 1 && inner[0].textContent.trim() === element.textContent.trim() && inner[0].checkVisibility() ? inner[0] : element;
}

function inHoveredPopup(element) {
  for (const node of outwardsFrom(element)) {
    if (is(node, ":hover")) return node !== element && getComputedStyle(node).position === "absolute";
  }
  return false;
}

// An inert element is usually behind a dialog, and naming that cover is the more useful failure.
export function requireEnabled(element) {
  if (isDisabled(element) && !element.closest("[inert]")) throw new Failure("disabled");
}

export function aim(ref, { offset, mustBeEnabled }) {
  const element = elementFor(ref);
  if (mustBeEnabled) requireEnabled(element);
  const aimed = { ...reveal(offset ? element : captionOf(element)), hovered: inHoveredPopup(element) };
  if (!offset) return aimed;
  const at = () => [boundsOf(element).left + offset[0], boundsOf(element).top + offset[1]];
  if (!holds(boundsOf(element), ...at())) throw new Failure("outside");
  if (!holds(viewport(), ...at())) scrollBy({ left: at()[0] - innerWidth / 2, top: at()[1] - innerHeight / 2, behavior: "instant" });
  return { ...aimed, point: at() };
}

// Carries a point in a child frame out into this one, scrolling it into view if allowed.
export function throughFrame(key, [x, y], mayScroll) {
  const frame = frameElement(key);
  const locate = () => {
    const rect = boundsOf(frame);
    const style = getComputedStyle(frame);
    const scale = width(rect) / frame.offsetWidth;
    return [
      rect.left + (frame.clientLeft + parseFloat(style.paddingLeft) + x) * scale,
      rect.top + (frame.clientTop + parseFloat(style.paddingTop) + y) * scale,
    ];
  };
  const scrolled = mayScroll && elementAt(...locate()) !== frame;
  if (scrolled) {
    frame.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    const [left, top] = locate();
    if (!holds(viewport(), left, top)) scrollBy({ left: left - innerWidth / 2, top: top - innerHeight / 2, behavior: "instant" });
  }
  const point = locate();
  if (mayScroll && elementAt(...point) !== frame) throw covered(elementAt(...point), frame);
  return { point, scrolled };
}

const showingSurface = (element) => surfacesOf(element).find((each) => width(boundsOf(each)) > 1) ?? element;

export function boundsFor(ref) {
  const rect = boundsOf(showingSurface(elementFor(ref)));
  return { point: [rect.left, rect.top], size: [width(rect), height(rect)] };
}

// What is being dragged may lie over the target, so only scrolling is taken to hide it.
export function dropPoint(ref) {
  const element = showingSurface(elementFor(ref));
  if (!lineRects(element).length) throw new Failure("not_visible");
  const point = centre(boundsOf(element));
  const inView = element.getRootNode().elementsFromPoint(...point).some((hit) => within(hit, element));
  return { point, inView };
}
