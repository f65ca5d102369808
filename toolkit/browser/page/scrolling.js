// Scrolling the box that a person's wheel would move.
import { boundsOf, elementAt, lineRects } from "./dom.js";
import { height, intersect, width } from "./geometry.js";
import { outwardsFrom, surfacesOf } from "./pointer.js";
import { lastReading } from "./read.js";
import { Failure, elementFor } from "./refs.js";

const SCREENFUL = 0.85;

const overflowOf = (element, sideways) => getComputedStyle(element)[sideways ? "overflowX" : "overflowY"];

// The viewport takes its overflow from the root or, failing that, from the body.
function pageOverflow(sideways) {
  const declared = [document.documentElement, document.body].map((each) => each && overflowOf(each, sideways));
  return declared.find((overflow) => overflow && overflow !== "visible") ?? "auto";
}

function scrollable(element, sideways) {
  const room = sideways ? element.scrollWidth - element.clientWidth : element.scrollHeight - element.clientHeight;
  if (!(room > 1)) return false;
  return /auto|scroll/.test(element === document.scrollingElement ? pageOverflow(sideways) : overflowOf(element, sideways));
}

function largestScroller(sideways) {
  const area = (element) => {
    const rect = intersect(boundsOf(element), { left: 0, top: 0, right: innerWidth, bottom: innerHeight });
    return Math.max(0, width(rect)) * Math.max(0, height(rect));
  };
  const boxes = lastReading.items.filter((item) => !item.box && item.inside.space !== item.place.space);
  const inner = boxes.map((box) => box.element).filter((element) => scrollable(element, sideways));
  return inner.sort((a, b) => area(b) - area(a))[0];
}

// With no ref, a dialog in the middle of the screen comes before the page behind it.
function nearbyBoxes(ref) {
  if (ref) return [...outwardsFrom(elementFor(ref))];
  const middle = [...outwardsFrom(elementAt(innerWidth / 2, innerHeight / 2))];
  return middle.slice(0, middle.findLastIndex((node) => getComputedStyle(node).position === "fixed") + 1);
}

function scrollerFor(ref, sideways) {
  const page = document.scrollingElement ?? document.documentElement;
  return [...nearbyBoxes(ref), page].find((node) => (node === page || node !== document.body) && scrollable(node, sideways)) ?? largestScroller(sideways);
}

export function scroll(ref, direction) {
  if (!direction) {
    const shown = surfacesOf(elementFor(ref)).find((each) => lineRects(each).length);
    if (!shown) throw new Failure("not_visible");
    shown.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    return null;
  }
  const sideways = direction === "left" || direction === "right";
  const box = scrollerFor(ref, sideways);
  if (!box) return { moved: false, position: 0, room: 0 };
  const position = () => Math.round(Math.abs(sideways ? box.scrollLeft : box.scrollTop));
  const [shown, whole] = sideways ? [box.clientWidth, box.scrollWidth] : [box.clientHeight, box.scrollHeight];
  const step = (/top|bottom/.test(direction) ? whole : shown * SCREENFUL) * (/up|left|top/.test(direction) ? -1 : 1);
  const before = position();
  box.scrollBy({ [sideways ? "left" : "top"]: step, behavior: "instant" });
  return { moved: position() !== before, position: position(), room: whole - shown };
}
