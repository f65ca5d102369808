// Making sure that a press reaches the element that it was aimed at, and nothing else.
import { boundsOf, elementAt, focusedElement, is } from "./dom.js";
import { holds } from "./geometry.js";
import { covered, reach, surfacesOf } from "./pointer.js";
import { elementFor } from "./refs.js";

const PRESS_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick"];
const WORKED_BY_CLICK = "button, a[href], input, summary, [role=button], [role=checkbox], [role=radio], [role=link]";

let press = null;

// Pressing blurs a field, whose error message may push the button away before the release.
function slippedAway({ clientX, clientY }) {
  const [element] = press.surfaces;
  const stillThere = press.surfaces.some((surface) => holds(boundsOf(surface), clientX, clientY));
  // With no such blur, the element answered the press itself, and must not get a second.
  const blurred = press.focused !== document.body && press.focused !== focusedElement();
  const opened = is(element, "[aria-expanded=true]");
  return blurred && !stillThere && !opened && is(element, WORKED_BY_CLICK) && element.checkVisibility();
}

// Something can slide under the pointer between our check and the press. It must not be pressed.
function screenPress(event) {
  if (!press || !event.isTrusted) return;
  const hit = () => elementAt(event.clientX, event.clientY);
  if (!press.outcome) {
    press.outcome = reach(hit(), press.surfaces) ? "landed" : "intercepted";
    if (press.outcome === "intercepted") covered(hit(), press.surfaces[0]);
  } else if (press.outcome === "landed" && event.type === "pointerup" && !press.released) {
    press.released = true;
    if (!reach(hit(), press.surfaces) && slippedAway(event)) press.outcome = "slipped";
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
  const surfaces = surfacesOf(element);
  const hit = elementAt(...point);
  if (!reach(hit, surfaces)) throw covered(hit, element);
  listenForPresses(); // document.open() removes listeners
  press = { surfaces, outcome: "", released: false, focused: focusedElement() };
}

// "landed", "intercepted", "slipped", or empty if the expected press never came.
export function pressOutcome() {
  const outcome = press?.outcome;
  press = null;
  return outcome;
}
