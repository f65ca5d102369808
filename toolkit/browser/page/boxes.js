// What each element does to the visibility of its contents: opacity, clipping, layers.
import { CLEAR, coloursIn } from "./colour.js";
import { bodyElement, boundsOf, is, property, rectOf, rootElement } from "./dom.js";
import {
  EVERYWHERE, NOWHERE, clipPathRect, extentOf, height, intersect, legacyClipRect, newSpace,
  overlaps, travelOf, width,
} from "./geometry.js";
import {
  FLOAT, INLINE, PICTURES, POSITIONED, TOP_LAYER, newPainter, recordPaint, recordSurrounds, smears,
  turn,
} from "./paint.js";

const NARROWEST_PORT = 8;
const ILLEGIBLE_SKEW = 10;
const STILL = { left: 0, top: 0, right: 0, bottom: 0 };

// A `place` is where content lies: the space it scrolls in, and what is left unclipped there.
const clipped = (place, rect) => ({ space: place.space, clip: intersect(place.clip, rect) });

export function newBox(element, tag, style, display, parent, index) {
  return {
    element, tag, style, display, parent, index,
    end: index + 1,
    styles: null,
    rect: null,
    inline: display === "inline" || display === "contents" || display.startsWith("ruby"),
    opacity: parent.opacity,
    filter: parent.filter,
    blend: parent.blend,
    flipped: parent.flipped,
    lettering: parent.lettering,
    stencil: parent.stencil,
    pinned: parent.pinned,
    sticky: parent.sticky,
    loose: parent.loose,
    anchor: parent.anchor,
    place: parent.inside,
    inside: parent.inside,
    absolute: parent.absolute,
    fixed: parent.fixed,
    layer: parent.layer,
    context: parent.context,
    cursor: style.cursor,
    ownOpacity: 1,
    ragged: parent.ragged,
    drawn: false,
    scrolls: false,
    hidesPopup: false,
    ink: null,
    pseudo: "",
    control: null,
  };
}

// The parent of the root element: the viewport, and the document scrolling inside it.
export function viewportBox(frame) {
  const [root, body] = [rootElement(document), bodyElement(document)];
  const rootStyle = getComputedStyle(root);
  const bodyStyle = body ? getComputedStyle(body) : rootStyle;
  const overflowSource = rootStyle.overflow === "visible" && body ? body : root;
  const { overflowX, overflowY } = getComputedStyle(overflowSource);
  const scrolls = (overflow) => frame.scrolls && overflow !== "hidden" && overflow !== "clip";
  const port = intersect({ left: 0, top: 0, right: innerWidth, bottom: innerHeight }, frame.port);
  const scroller = document.scrollingElement ?? root;
  const viewport = newSpace(null, port, STILL);
  const flow = { display: "", direction: bodyStyle.direction, writingMode: bodyStyle.writingMode };
  const page = newSpace(viewport, port, travelOf(scroller, flow, scrolls(overflowX), scrolls(overflowY)));
  const place = { space: page, clip: extentOf(page) };
  const layer = turn(null, 0, 0);
  const plain = rootStyle.backgroundColor === CLEAR && rootStyle.backgroundImage === "none";
  const declared = document.querySelector("meta[name=color-scheme]")?.content ?? "";
  const scheme = rootStyle.colorScheme === "normal" ? declared : rootStyle.colorScheme;
  const dark = scheme.includes("dark") && !scheme.includes("light");
  return {
    opacity: frame.opacity, filter: "", blend: "", flipped: false, lettering: null, stencil: "", pinned: null,
    sticky: null, loose: false, anchor: null, ragged: false, inside: place, absolute: place,
    fixed: { space: viewport, clip: port }, layer, context: layer, display: "block", cursor: "auto",
    top: layer, viewport, page, overflowSource, root,
    backgroundSource: plain && body ? body : root,
    canvas: dark ? [[18, 18, 18, 1]] : frame.backdrop,
    locked: !scrolls(overflowY),
    veils: [],
  };
}

function applyFilter(box, filter) {
  if (smears(filter)) box.opacity = 0;
  const recolouring = filter.match(/(?:bright|contrast|gray|hue|invert|opacity|saturate|sepia)[\w-]*\([^)]*\)/g);
  if (recolouring) box.filter = `${recolouring.join(" ")} ${box.filter}`;
}

function applyTransform(box, transform) {
  const matrix = new DOMMatrix(transform);
  if (matrix.b || matrix.c) box.ragged = true;
  if (Math.abs(matrix.a * matrix.d - matrix.b * matrix.c) * ILLEGIBLE_SKEW < Math.hypot(matrix.a, matrix.b) * Math.hypot(matrix.c, matrix.d)) box.opacity = 0;
  if (matrix.m33 < 0) box.flipped = !box.flipped;
  box.loose = true;
}

function applyOverflow(box, view) {
  const { element, style } = box;
  const { overflowX, overflowY } = style;
  const rect = rectOf(box);
  const port = {
    left: overflowX === "visible" ? -1e9 : rect.left,
    right: overflowX === "visible" ? 1e9 : rect.right,
    top: overflowY === "visible" ? -1e9 : rect.top,
    bottom: overflowY === "visible" ? 1e9 : rect.bottom,
  };
  box.inside = clipped(box.place, port);
  const scrolls = (overflow) => !box.pseudo && (overflow === "auto" || overflow === "scroll");
  if (!scrolls(overflowX) && !scrolls(overflowY)) return;
  const shown = box.inside.clip;
  if (Math.min(width(shown), height(shown)) < NARROWEST_PORT) return;
  const travel = travelOf(element, style, scrolls(overflowX), scrolls(overflowY));
  if (travel.left + travel.right + travel.top + travel.bottom < 1) return;
  const space = newSpace(box.place.space, shown, travel);
  box.inside = { space, clip: extentOf(space) };
  box.scrolls = travel.top + travel.bottom > 20 && element !== view.root;
  box.loose = false;
}

// Until it nears the viewport such an element has no height, and its contents overlap what follows.
function applyLazyLayout(box) {
  const rect = rectOf(box);
  const sizes = Element.prototype.computedStyleMap.call(box.element);
  const grows = `${sizes.get("height")} ${sizes.get("max-height")}` === "auto none";
  const port = intersect(box.place.clip, { ...rect, top: rect.top - 20, bottom: rect.bottom + 20 });
  if (!grows || height(port) <= 0) {
    box.inside = clipped(box.inside, rect);
    return;
  }
  const space = newSpace(box.place.space, port, { ...STILL, bottom: 1e7 });
  box.inside = { space, clip: extentOf(space) };
}

// Fills in a new box from its style, and records what it paints.
export function applyStyle(box, view) {
  const { element, style, display, parent, tag, index } = box;
  if (display === "contents") return;
  const { position, opacity, filter, clipPath, maskImage, mixBlendMode } = style;
  const positioned = position !== "static";
  let stacks = false;
  let encloses = false;
  let onTop = false;
  if (position === "absolute" || position === "fixed") {
    onTop = !box.pseudo && is(element, ":modal, :popover-open");
    const holder = onTop ? view : parent;
    box.place = position === "fixed" ? holder.fixed : holder.absolute;
    if (onTop) Object.assign(box, { opacity: view.opacity, fixed: view.fixed, filter: "" });
    if (box.place.space === view.viewport) box.pinned ??= box;
    if (style.clip !== "auto") narrow(box, legacyClipRect(style.clip, rectOf(box)));
    box.loose = true;
    stacks = position === "fixed";
  } else if (position === "sticky") {
    box.sticky = box;
    stacks = true;
  } else if (positioned) box.loose = true;
  if (opacity !== "1") {
    box.ownOpacity = +opacity;
    box.opacity *= opacity;
    stacks = true;
  }
  if (filter !== "none") {
    applyFilter(box, filter);
    encloses = true;
  }
  if (clipPath !== "none") {
    narrow(box, clipPathRect(clipPath, rectOf(box)));
    box.ragged ||= !clipPath.startsWith("inset");
    stacks = true;
  }
  if (maskImage !== "none") {
    if (/(^| )0px/.test(style.maskSize)) box.opacity = 0;
    else if (maskImage.includes("url(")) box.stencil = maskImage;
    else box.opacity *= Math.max(...coloursIn(maskImage).map((c) => c[3]), 0);
    box.ragged = box.drawn = stacks = true;
  }
  if (mixBlendMode !== "normal") {
    box.blend = mixBlendMode;
    stacks = true;
  }
  box.inside = box.place;
  if (!box.inline || PICTURES.has(tag) || tag === "svg") {
    const { transform, contain } = style;
    if (transform !== "none") applyTransform(box, transform);
    if (box.flipped && style.backfaceVisibility === "hidden") box.opacity = 0;
    if (style.overflow !== "visible" && element !== view.overflowSource && element !== view.root) {
      if (!display.startsWith("table-row")) applyOverflow(box, view);
    } else if (/paint|strict|content/.test(contain)) box.inside = clipped(box.place, rectOf(box));
    const lazy = style.contentVisibility;
    if (lazy === "hidden") box.inside = clipped(box.place, NOWHERE);
    else if (lazy === "auto" && !box.pseudo) applyLazyLayout(box);
    encloses ||= transform !== "none" || lazy !== "visible" || /layout|paint|strict|content/.test(contain);
  }
  if (positioned || encloses) {
    box.absolute = box.inside;
    box.anchor = box;
  }
  if (encloses) box.fixed = box.inside;

  const item = parent.display.endsWith("flex") || parent.display.endsWith("grid");
  const z = positioned || item ? style.zIndex : "auto";
  if (onTop) box.layer = box.context = turn(view.top, TOP_LAYER, index);
  else if (stacks || encloses || z !== "auto") {
    const below = z < 0 ? nearestContext(parent) : parent.context;
    box.layer = box.context = turn(below, +z || POSITIONED, index);
  } else if (positioned) box.layer = turn(parent.context, POSITIONED, index);
  else if (item || display.startsWith("inline-")) box.layer = turn(parent.layer, INLINE, index);
  else if (!box.inline && style.float !== "none") box.layer = turn(parent.layer, FLOAT, index);

  if (onTop && is(element, ":modal")) {
    const order = turn(view.top, TOP_LAYER, index - 0.5);
    const veil = { ...newPainter(box, EVERYWHERE, order, CLEAR, "none"), veil: true };
    view.viewport.tall.push(veil);
  }
  recordPaint(box, view);
  if (position === "absolute" || position === "fixed") recordSurrounds(box);
}

// A clip that binds every descendant, however it is positioned.
function narrow(box, rect) {
  const space = box.place.space;
  const shut = !overlaps(rect, rect, 1, 1);
  box.place = clipped(box.place, rect);
  for (const kind of ["absolute", "fixed"]) {
    if (shut || box[kind].space === space) box[kind] = clipped(box[kind], rect);
  }
}

// The rarer ways of starting a stacking context matter only to a negative z-index.
function nearestContext(box) {
  for (let up = box; up.element && up.context === up.parent.context; up = up.parent) {
    const { isolation, willChange, backdropFilter, translate, scale, rotate } = up.style;
    const effects = [backdropFilter, translate, scale, rotate].some((value) => value !== "none");
    if (isolation === "isolate" || /transform|opacity|filter/.test(willChange) || effects) {
      return turn(up.layer, INLINE, up.index + 0.5);
    }
  }
  return box.context;
}

// Pseudo-elements have no rectangle to ask for, so it is worked out from their style.
export function pseudoRect(style, host, view) {
  let rect = { ...rectOf(host) };
  const [w, h] = [parseFloat(style.width), parseFloat(style.height)];
  if (style.position === "absolute" || style.position === "fixed") {
    const anchor = style.position === "absolute" ? host.anchor : null;
    const page = style.position === "fixed" ? view.viewport.port : boundsOf(view.root);
    const base = anchor ? rectOf(anchor) : page;
    const border = (side) => (anchor ? property(anchor.element, side) : 0);
    const left = base.left + border("clientLeft") + parseFloat(style.left) + parseFloat(style.marginLeft);
    const top = base.top + border("clientTop") + parseFloat(style.top) + parseFloat(style.marginTop);
    if (!Number.isNaN(left + top + w + h)) rect = { left, top, right: left + w, bottom: top + h };
  } else {
    if (w < width(rect)) rect.right = rect.left + w;
    if (h < height(rect)) rect.bottom = rect.top + h;
  }
  if (style.transform === "none") return rect;
  const { a, b, c, d, e, f } = new DOMMatrix(style.transform);
  const [x, y] = [(rect.left + rect.right) / 2 + e, (rect.top + rect.bottom) / 2 + f];
  const halfWidth = (Math.abs(a) * width(rect) + Math.abs(c) * height(rect)) / 2;
  const halfHeight = (Math.abs(b) * width(rect) + Math.abs(d) * height(rect)) / 2;
  return { left: x - halfWidth, top: y - halfHeight, right: x + halfWidth, bottom: y + halfHeight };
}
