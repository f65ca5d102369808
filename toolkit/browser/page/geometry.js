// Rectangles, and the scrolling areas ("spaces") that they move in.
import { property } from "./dom.js";

export const EVERYWHERE = { left: -1e9, top: -1e9, right: 1e9, bottom: 1e9 };
export const NOWHERE = { left: 0, top: 0, right: 0, bottom: 0 };

export const width = (rect) => rect.right - rect.left;
export const height = (rect) => rect.bottom - rect.top;
export const centre = (rect) => [(rect.left + rect.right) / 2, (rect.top + rect.bottom) / 2];
export const holds = (rect, x, y) =>
  x >= rect.left && x <= rect.right && y >= rect.top && y <= rect.bottom;

export const intersect = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

export const contains = (outer, inner, slackX, slackY) =>
  outer.left <= inner.left + slackX &&
  outer.right >= inner.right - slackX &&
  outer.top <= inner.top + slackY &&
  outer.bottom >= inner.bottom - slackY;

export const overlaps = (a, b, slackX, slackY) =>
  Math.min(a.right, b.right) - Math.max(a.left, b.left) > slackX &&
  Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > slackY;

export function union(rects) {
  const all = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const rect of rects) {
    all.left = Math.min(all.left, rect.left);
    all.top = Math.min(all.top, rect.top);
    all.right = Math.max(all.right, rect.right);
    all.bottom = Math.max(all.bottom, rect.bottom);
  }
  return all;
}

// `port` is the window onto a space; `travel` is how far scrolling can still move its contents.
export const newSpace = (outer, port, travel) => ({ outer, port, travel, rows: new Map(), tall: [] });

export function travelOf(element, style, scrollsX, scrollsY) {
  const axis = (scrolls, position, range, reversed) => {
    if (!scrolls) return [0, 0];
    const passed = position < 0 || (reversed && position === 0) ? range + position : position;
    return [passed, range - passed];
  };
  const flow = style.display.endsWith("flex") ? style.flexDirection : "";
  const [left, right] = axis(
    scrollsX,
    property(element, "scrollLeft"),
    property(element, "scrollWidth") - property(element, "clientWidth"),
    (style.direction === "rtl") !== (flow === "row-reverse") || style.writingMode === "vertical-rl",
  );
  const [top, bottom] = axis(
    scrollsY,
    property(element, "scrollTop"),
    property(element, "scrollHeight") - property(element, "clientHeight"),
    flow === "column-reverse",
  );
  return { left, top, right, bottom };
}

// All that can be scrolled into the port.
export const extentOf = ({ port, travel }) => ({
  left: port.left - travel.left,
  top: port.top - travel.top,
  right: port.right + travel.right,
  bottom: port.bottom + travel.bottom,
});

// Everywhere in the port that scrolling can put a rectangle.
export const envelopeOf = (rect, { port, travel }) =>
  intersect(port, {
    left: rect.left - travel.right,
    top: rect.top - travel.bottom,
    right: rect.right + travel.left,
    bottom: rect.bottom + travel.top,
  });

function lengthIn(text, whole) {
  let total = 0;
  for (const [, sign, number, unit] of text.matchAll(/(- )?(-?[\d.]+(?:e[+-]?\d+)?)(px|%)/g)) {
    total += (sign ? -1 : 1) * (unit === "%" ? (number * whole) / 100 : +number);
  }
  return total;
}

const termsOf = (text) => text.match(/calc\([^)]*\)|[^\s,]+/g) ?? [];

// The bounding box of what a clip-path leaves, as an offset into a box of w by h.
function shapeBounds(shape, body, w, h) {
  if (shape === "inset") {
    const [top, right = top, bottom = top, left = right] = termsOf(body.split(" round ")[0]);
    return [lengthIn(left, w), lengthIn(top, h), w - lengthIn(right, w), h - lengthIn(bottom, h)];
  }
  if (shape === "circle" || shape === "ellipse") {
    const [radii, at = "50% 50%"] = body.split(/\s*at /);
    const [x, y] = termsOf(at).map((term, i) => lengthIn(term, i ? h : w));
    const [a = "50%", b = a] = termsOf(radii).map((term) => (/side/.test(term) ? "50%" : term));
    const diagonal = Math.hypot(w, h) / Math.SQRT2;
    const [rx, ry] = shape === "circle" ? [diagonal, diagonal] : [w, h];
    return [x - lengthIn(a, rx), y - lengthIn(b, ry), x + lengthIn(a, rx), y + lengthIn(b, ry)];
  }
  const path = new Path2D(shape === "path" ? body.split('"')[1] : "");
  if (shape === "polygon") {
    const terms = termsOf(body.replace(/^(evenodd|nonzero),/, ""));
    for (let i = 0; i + 1 < terms.length; i += 2) {
      path.lineTo(lengthIn(terms[i], w), lengthIn(terms[i + 1], h));
    }
  } else if (shape !== "path") return [0, 0, w, h];
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  const cells = [];
  for (let i = 0; i < 144; i++) {
    const [left, top] = [((i % 12) * w) / 12, (Math.floor(i / 12) * h) / 12];
    if (context.isPointInPath(path, left + w / 23, top + h / 25)) {
      cells.push({ left, top, right: left + w / 12, bottom: top + h / 12 });
    }
  }
  const { left, top, right, bottom } = cells.length ? union(cells) : NOWHERE;
  return [left, top, right, bottom];
}

const offset = (rect, [left, top, right, bottom]) => ({
  left: rect.left + left,
  top: rect.top + top,
  right: rect.left + right,
  bottom: rect.top + bottom,
});

export function clipPathRect(value, rect) {
  const [, shape, body] = /^([a-z]+)\((.*)\)/.exec(value) ?? [];
  if (shape === "url") {
    const source = document.getElementById(body.replace(/^"#|"$/g, ""));
    if (!(source instanceof SVGClipPathElement)) return EVERYWHERE;
    const drawn = [...source.children].map((child) => child.getBBox?.());
    const least = source.getAttribute("clipPathUnits") === "objectBoundingBox" ? 0.01 : 3;
    return drawn.some((box) => box && Math.min(box.width, box.height) > least) ? EVERYWHERE : NOWHERE;
  }
  return shape ? offset(rect, shapeBounds(shape, body, width(rect), height(rect))) : rect;
}

export function legacyClipRect(value, rect) {
  const whole = [0, width(rect), height(rect), 0];
  const [top, right, bottom, left] = termsOf(value.slice(5, -1)).map((term, i) =>
    term === "auto" ? whole[i] : parseFloat(term),
  );
  return offset(rect, [left, top, right, bottom]);
}
