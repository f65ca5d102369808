// Finding a point where the mouse really reaches an element, and making sure that it did.
import { declaredRole, isDisabled } from "./controls.js";
import { boundsOf, edges, elementAt, flatParent, lineRects, nodeType, select, tagOf, within } from "./dom.js";
import { centre, height, holds, intersect, width } from "./geometry.js";
import { Failure, elementFor, frameElement, knownRef } from "./refs.js";

const SPOTS = [[0.5, 0.5], [0.2, 0.5], [0.8, 0.5], [0.5, 0.2], [0.5, 0.8], [0.05, 0.1], [0.95, 0.1], [0.05, 0.9], [0.95, 0.9]];
const PRESS_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick"];
const viewport = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });
const surfacesOf = (element) => [element, ...(element.labels ?? [])];

// A point on a control inside ours would press that one, so it is the last resort.
function reach(hit, surfaces) {
  let nested = false;
  for (let node = hit; node && nodeType(node) === 1; node = flatParent(node)) {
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

function covered(cover, element) {
  lastCover = cover;
  if (!cover || within(element, cover)) return new Failure("not_visible");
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

export function aim(ref, { offset, mustBeEnabled }) {
  const element = elementFor(ref);
  if (mustBeEnabled && isDisabled(element) && !element.closest("[inert]")) throw new Failure("disabled");
  const aimed = reveal(element);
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

let press = null;

// Something can slide under the pointer between our check and the press. It must not be pressed.
function screenPress(event) {
  if (!press || !event.isTrusted) return;
  if (!press.outcome) {
    const hit = elementAt(event.clientX, event.clientY);
    press.outcome = reach(hit, press.surfaces) ? "landed" : "intercepted";
    if (press.outcome === "intercepted") covered(hit, press.surfaces[0]);
  }
  if (press.outcome === "intercepted") {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

export function listenForPresses() {
  for (const type of PRESS_EVENTS) addEventListener(type, screenPress, true);
}

// Called once the pointer has arrived, since hovering can raise an overlay or move the target.
export function expectPress(ref, point) {
  const element = elementFor(ref);
  const hit = elementAt(...point);
  if (!reach(hit, surfacesOf(element))) throw covered(hit, element);
  listenForPresses(); // document.open() removes listeners
  press = { surfaces: surfacesOf(element), outcome: "" };
}

export function pressOutcome() {
  const outcome = press?.outcome;
  press = null;
  return outcome;
}

export function boundsFor(ref) {
  const element = elementFor(ref);
  const rect = boundsOf(surfacesOf(element).find((each) => width(boundsOf(each)) > 1) ?? element);
  return { point: [rect.left, rect.top], size: [width(rect), height(rect)], middle: centre(rect) };
}
