// Scrolling the box that a person's wheel would move.
import { boundsOf, flatParent, nodeType } from "./dom.js";
import { height, intersect, width } from "./geometry.js";
import { lastReading } from "./read.js";
import { elementFor } from "./refs.js";

const SCREENFUL = 0.85;

function scrollable(element, sideways) {
  const page = element === document.scrollingElement;
  const styleOf = (each) => getComputedStyle(each)[sideways ? "overflowX" : "overflowY"];
  const root = document.documentElement;
  const overflow = page && styleOf(root) === "visible" && document.body ? styleOf(document.body) : styleOf(page ? root : element);
  const room = sideways ? element.scrollWidth - element.clientWidth : element.scrollHeight - element.clientHeight;
  return room > 1 && (/auto|scroll/.test(overflow) || (page && overflow === "visible"));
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

function scrollerFor(ref, sideways) {
  for (let node = ref && elementFor(ref); node && nodeType(node) === 1; node = flatParent(node)) {
    if (node !== document.body && scrollable(node, sideways)) return node;
  }
  const page = document.scrollingElement ?? document.documentElement;
  return scrollable(page, sideways) ? page : largestScroller(sideways);
}

export function scroll(ref, direction) {
  if (!direction) {
    elementFor(ref).scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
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
