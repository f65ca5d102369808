// What each box paints, where, and in what order.
import { CLEAR, colourOf } from "./colour.js";
import { edges, lineRects, rectOf } from "./dom.js";
import { EVERYWHERE, contains, height, intersect, overlaps, width } from "./geometry.js";

// The steps of CSS painting order, spaced to fit between z-index -1 and 1.
const OWN_BACKGROUND = -Infinity;
const BLOCK_BACKGROUND = 0.1;
export const FLOAT = 0.2;
export const INLINE = 0.3;
export const POSITIONED = 0.5;
export const TOP_LAYER = Infinity;

const ROW_HEIGHT = 128;
const ILLEGIBLE_BLUR = 3;
export const PICTURES = new Set(["img", "video", "canvas", "iframe", "embed", "object"]);
const SHAPES = new Set(["rect", "path", "circle", "ellipse", "polygon", "image", "use"]);
export const SHADOW = /([a-z]+\([^()]*\)) (\S+)px (\S+)px (\S+)px (\S+)px( inset)?/g;

export const turn = (up, phase, order) => ({ up, phase, order, depth: up ? up.depth + 1 : 0 });

export function paintsAfter(a, b) {
  while (a.depth > b.depth) a = a.up;
  while (b.depth > a.depth) b = b.up;
  while (a.up !== b.up) [a, b] = [a.up, b.up];
  return a.phase === b.phase ? a.order > b.order : a.phase > b.phase;
}

export const smears = (filter) => /blur\(([\d.]+)/.exec(filter)?.[1] >= ILLEGIBLE_BLUR;

export const newPainter = (box, rect, order, colour, image) => ({
  box, rect, order, colour, image, veil: false, borrowed: false, untouchable: false, frosted: false,
  shades: undefined, inks: null,
});

export function recordPaint(box, view) {
  const { element, style, tag } = box;
  const picture = PICTURES.has(tag);
  const shape = SHAPES.has(tag) && element instanceof SVGElement;
  let colour = style.backgroundColor;
  const image = style.backgroundImage;
  if (shape && /^(rgb|ok|l|color)/.test(style.fill)) {
    const [red, green, blue, alpha] = colourOf(style.fill);
    colour = `rgba(${red}, ${green}, ${blue}, ${alpha * style.fillOpacity})`;
    box.ragged ||= tag !== "rect";
  }
  if (colour === CLEAR && image === "none" && !picture && !shape) return;
  if (style.backgroundClip === "text") {
    box.lettering = box;
    return;
  }
  if (style.visibility !== "visible" || box.opacity < 0.02) return;
  box.drawn = true;
  if (element === view.backgroundSource && !box.pseudo) {
    const order = turn(view.top, OWN_BACKGROUND, -1);
    view.viewport.tall.push(newPainter(box, EVERYWHERE, order, colour, image));
    return;
  }
  const own = box.layer !== box.parent.layer;
  const phase = own ? OWN_BACKGROUND : box.inline || picture ? INLINE : BLOCK_BACKGROUND;
  const order = turn(box.layer, phase, box.index);
  const wraps = box.inline && !picture && !shape && !box.pseudo;
  for (const rect of wraps ? [...lineRects(element)].map(edges) : [rectOf(box)]) {
    const painter = newPainter(box, intersect(rect, box.place.clip), order, colour, image);
    if (box.pinned && contains(painter.rect, view.viewport.port, innerWidth / 20, innerHeight / 20)) {
      view.veils.push(painter);
    }
    register(painter, box.place.space);
  }
}

// A painter is also lent to the outer spaces, as far as it shows in them right now.
function register(painter, space) {
  const { rect } = painter;
  if (width(rect) < 2 || height(rect) < 2) return;
  const [first, last] = rowsOf(rect);
  if (last - first > 40) space.tall.push(painter);
  else {
    for (let row = first; row <= last; row++) {
      if (space.rows.has(row)) space.rows.get(row).push(painter);
      else space.rows.set(row, [painter]);
    }
  }
  if (space.outer && overlaps(rect, space.port, 0, 0)) {
    register({ ...painter, rect: intersect(rect, space.port), borrowed: space }, space.outer);
  }
}

export const rowsOf = (rect) => [Math.floor(rect.top / ROW_HEIGHT), Math.floor(rect.bottom / ROW_HEIGHT)];

// An empty positioned box can cover its neighbours with a border, outline, shadow or blur alone.
export function recordSurrounds(box) {
  const { style } = box;
  if (style.visibility !== "visible" || box.opacity < 0.5) return;
  const rect = rectOf(box);
  const surrounds = [...style.boxShadow.matchAll(SHADOW)]
    .filter((shadow) => !shadow[6])
    .map(([, colour, x, y, blur, spread]) => [colour, +x, +y, spread - blur]);
  // With contents the box is a spotlight, and the surround has a hole in it.
  if (Math.min(width(rect), height(rect)) > 8) surrounds.length = 0;
  else if (style.outlineStyle === "solid") surrounds.push([style.outlineColor, 0, 0, parseFloat(style.outlineWidth)]);
  if (parseFloat(style.borderTopWidth) + parseFloat(style.borderBottomWidth) >= height(rect) - 1 && height(rect) > 8) {
    surrounds.push([parseFloat(style.borderTopWidth) ? style.borderTopColor : style.borderBottomColor, 0, 0, 0]);
  }
  const order = turn(box.layer, OWN_BACKGROUND, box.index);
  if (smears(style.backdropFilter)) {
    register({ ...newPainter(box, intersect(rect, box.place.clip), order, CLEAR, "none"), frosted: true }, box.place.space);
  }
  for (const [colour, x, y, by] of surrounds) {
    const area = { left: rect.left + x - by, top: rect.top + y - by, right: rect.right + x + by, bottom: rect.bottom + y + by };
    const painter = newPainter(box, intersect(area, box.place.clip), order, colour, "none");
    register({ ...painter, untouchable: true }, box.place.space);
  }
}
