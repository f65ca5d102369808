// Whether a person could see a piece of the page, and if not, why.
import { colourOf, distinct, over } from "./colour.js";
import {
  FAINTEST, OPAQUE, backdropOf, firstLineFill, floodAround, hidingPower, inkOf, masksAll, standsOut,
} from "./contrast.js";
import { edges, elementAt, rectOf, within } from "./dom.js";
import { centre, contains, envelopeOf, height, holds, overlaps, union, width } from "./geometry.js";
import { INLINE, paintsAfter, rowsOf, turn } from "./paint.js";

export const SEEN = "";
const MIXED = "mixed";
const SHORTEST_LINE = 5.5;
const LEAST_AREA_PER_LETTER = 7;
const FAR_BELOW = 4000;
const SHORTEST_SENTENCE = 16;
const MOST_SPLITS = 400;
const range = new Range();

// Only a hit test can tell whether a rotated or shaped box really lies over a point.
function coverPower(painter, x, y, view) {
  if (painter.frosted) return 1;
  const { box } = painter;
  if (painter.veil || !box.ragged) return hidingPower(painter);
  const isHit = !box.pseudo && box.style.maskImage === "none" && holds(view.viewport.port, x, y) && elementAt(x, y) === box.element;
  return isHit ? box.opacity * colourOf(painter.colour, box.filter)[3] : 0;
}

// Our paint order leaves out rare properties, so in the viewport the browser has the last word.
function hitTestDisagrees(painter, box, x, y, view) {
  if (painter.veil || painter.untouchable || painter.box.pseudo || !holds(view.viewport.port, x, y)) return false;
  if (painter.box.style.pointerEvents === "none" || within(painter.box.element, box.element)) return false;
  return elementAt(x, y) === box.element && !painter.box.element.closest?.("[inert]");
}

// Gathers into `view.beneath` the painters under a rectangle, and judges those over it.
// `whole` forces a verdict, by the centre, on something that cannot be split further. The box's own
// descendants, up to `ownUntil`, are part of it rather than a cover.
function survey(rect, box, place, order, slack, whole, view, ownUntil = 0) {
  if (!contains(place.clip, rect, 2, slack)) {
    const [leastX, leastY] = whole ? [Math.min(width(rect) / 2, 20), slack * 1.2] : [2, slack];
    if (!overlaps(place.clip, rect, leastX, leastY)) return "clipped";
    if (!whole) return MIXED;
  }
  const beneath = (view.beneath = []);
  view.clearness = 1;
  let inner = null;
  for (let space = place.space, area = rect; space; ) {
    const x = (area.left + area.right) / 2;
    const y = (area.top + area.bottom) / 2;
    const [first, last] = rowsOf(area);
    for (let row = first - 1; row <= last && row < first + 2000; row++) {
      for (const painter of (row < first ? space.tall : space.rows.get(row)) ?? []) {
        if (painter.borrowed === inner || !overlaps(painter.rect, area, 0, 0)) continue;
        const around = contains(painter.rect, area, 2, slack);
        if (!around && !whole && !inner && overlaps(painter.rect, area, 3, slack)) return MIXED;
        if (!holds(painter.rect, x, y)) continue;
        if (!paintsAfter(painter.order, order)) {
          if (!beneath.includes(painter)) beneath.push(painter);
          continue;
        }
        const owner = (painter.box.pseudo ? painter.box.parent : painter.box).index;
        if (owner >= box.index && owner < ownUntil && !painter.veil) continue;
        // What can be scrolled out from under a fixed or sticky bar is visible.
        const slides = painter.box.sticky && painter.box.sticky !== box.sticky;
        const reach = slides ? envelopeOf(area, space) : area;
        if ((inner || slides) && !painter.veil && !contains(painter.rect, reach, 2, slack)) continue;
        const power = coverPower(painter, ...centre(rect), view);
        if (power === 0 || hitTestDisagrees(painter, box, ...centre(rect), view)) continue;
        if (power >= OPAQUE) {
          view.cover = painter;
          return "covered";
        }
        if (row <= first) view.clearness *= 1 - power;
      }
    }
    area = envelopeOf(area, space);
    inner = space;
    space = space.outer;
  }
  return SEEN;
}

function judgeInk(rect, run, slack, whole, view) {
  const { box } = run;
  const order = turn(box.layer, INLINE, run.index);
  const verdict = survey(rect, box, box.inside, order, slack, whole, view);
  if (verdict) return verdict;
  const { beneath } = view;
  const strength = box.ink.strength * view.clearness;
  let top = beneath[0];
  for (const painter of beneath) if (paintsAfter(painter.order, top.order)) top = painter;
  // Most text is one of a few colours on one of a few plain backgrounds.
  const plain = strength === 1 && !box.filter && !box.blend && (!top || top.inks || hidingPower(top) === 1);
  const known = plain ? ((top ?? view).inks ??= new Set()) : null;
  if (known?.has(box.ink.fill)) return SEEN;
  const backdrop = backdropOf(beneath, view);
  if (!standsOut(box, strength, backdrop)) {
    const flooded = floodAround(box);
    return flooded && standsOut(box, strength, flooded) ? SEEN : "faint";
  }
  const fill = box.ink.svg ? null : colourOf(box.ink.fill);
  if (fill && backdrop?.some((under) => distinct(over(fill, 1, under), under))) known?.add(box.ink.fill);
  return SEEN;
}

function linesOf(node, start, end) {
  if (start === undefined) range.selectNodeContents(node);
  else {
    range.setStart(node, start);
    range.setEnd(node, end);
  }
  const rects = range.getClientRects();
  const lines = [];
  for (let i = 0; i < rects.length; i++) {
    const line = edges(rects[i]);
    if (line.right > line.left) lines.push(line);
  }
  return lines;
}

function judgeLines(lines, run, slack, whole, view) {
  if (lines.length === 1) return judgeInk(lines[0], run, slack, whole, view);
  const together = judgeInk(union(lines), run, slack, false, view);
  if (together !== MIXED) return together;
  const verdicts = new Set(lines.map((line) => judgeInk(line, run, slack, whole, view)));
  if (verdicts.size === 1) return [...verdicts][0];
  return whole ? (verdicts.has(SEEN) ? SEEN : "clipped") : MIXED;
}

// Text that is partly out of sight is halved until each piece is wholly in or out.
function visiblePart(run, slack, view) {
  const { node, data } = run;
  let [shown, unseen, splits] = ["", "", 0];
  const pending = [[0, data.length]];
  while (pending.length) {
    const [start, end] = pending.pop();
    const piece = data.slice(start, end);
    const middle = (start + end) >> 1;
    const gap = [data.indexOf(" ", middle), data.lastIndexOf(" ", middle)].find((at) => at > start && at < end - 1);
    const at = gap ?? (end - start > 16 ? middle : 0);
    const whole = !at || splits > MOST_SPLITS;
    const lines = linesOf(node, start, end);
    const verdict = lines.length ? judgeLines(lines, run, slack, whole, view) : piece.trim() && "clipped";
    if (verdict === MIXED) {
      splits++;
      pending.push([at, end], [start, at]);
    } else if (verdict) {
      unseen += piece;
      run.why = verdict;
      if (!shown.trimEnd().endsWith("…")) shown += "…";
    } else shown += piece;
  }
  run.text = /[^\s…]/.test(shown) ? shown : "";
  run.unseen = unseen;
}

// Positioned far from everything else: the scroll bars reach it, but nobody would look there.
const marooned = (rect, box, view) =>
  box.loose && box.inside.space === view.page &&
  (rect.left > 2 * innerWidth || rect.right < -innerWidth || rect.top > view.lowest + FAR_BELOW);

function judgeRun(run, view) {
  const { box, data, node } = run;
  const ink = inkOf(box);
  if (ink.masked) return "masked";
  const lines = node ? linesOf(node) : [rectOf(box)];
  if (!lines.length) return "absent";
  run.first = lines[0];
  run.last = lines[lines.length - 1];
  if (!ink.shown || ink.strength < FAINTEST) return "faded";
  let area = 0;
  for (const line of lines) area += width(line) * height(line);
  const tallness = node ? height(lines[0]) : Math.min(height(lines[0]), ink.size * 1.2);
  const crowded = (letters) => area * view.scale ** 2 < letters * LEAST_AREA_PER_LETTER;
  if (tallness * view.scale < SHORTEST_LINE || (ink.size < 4 && !ink.svg)) return "tiny";
  if (crowded(data.length) && crowded(data.replace(/[\s\p{C}\p{M}]/gu, "").length)) return "tiny";
  if (!node && Math.abs(parseFloat(box.style.textIndent)) > 200) return "clipped";
  if (marooned(lines[0], box, view)) return "clipped";
  const slack = Math.min(tallness, width(lines[0]) * 3) * 0.35;
  if (box.stencil && masksAll(box.stencil)) return "faded";
  const verdict = judgeLines(lines, run, slack, !node, view);
  const fill = data.length >= SHORTEST_SENTENCE && !ink.svg && (!verdict || verdict === MIXED) && firstLineFill(run);
  if (fill && judgeInk(lines[0], { ...run, box: { ...box, ink: { ...ink, fill } } }, slack, true, view) === "faint") return "faint";
  if (verdict === MIXED) visiblePart(run, slack, view);
  else if (!verdict) run.text = data;
  if (run.text && run.last.bottom > view.lowest) view.lowest = run.last.bottom;
  return verdict === MIXED ? run.why : verdict;
}

// Sets a run's `text` to its visible part, `unseen` to the rest, and `why` to the reason.
export function seeRun(run, view) {
  view.cover = null;
  run.why = judgeRun(run, view);
  if (!run.text) run.unseen = run.data;
}

export function seeBox(box, view, opacity = box.opacity) {
  view.cover = null;
  if (opacity < FAINTEST || box.style.visibility !== "visible") return "faded";
  const rect = rectOf(box);
  if (Math.min(width(rect), height(rect)) * view.scale < 3) return "tiny";
  if (marooned(rect, box, view)) return "clipped";
  const order = turn(box.layer, INLINE, box.end - 0.5);
  return survey(rect, box, box.place, order, Math.min(height(rect) * 0.35, 6), true, view, box.end);
}

// The colours behind the box that `seeBox` has just judged.
export const lastBackdrop = (view) => backdropOf(view.beneath, view);

export function fieldTextShows(box, view) {
  const { size, strength } = inkOf(box);
  if (size * view.scale < 5 || Math.abs(parseFloat(box.style.textIndent)) > width(rectOf(box))) return false;
  return width(rectOf(box)) >= 12 && standsOut(box, strength, lastBackdrop(view));
}

// A see-through sheet across the viewport hides the page only when a dialog stands on it.
export function findVeils(items, view) {
  for (const painter of view.veils) {
    const { box, order } = painter;
    const dims = hidingPower(painter) >= 0.1 || box.style.backdropFilter !== "none";
    if (!dims || box.style.pointerEvents === "none") continue;
    painter.veil = items.some((item) => {
      if (!item.box?.pinned && !item.box?.loose) return false;
      if (item.blank || item.box.opacity < 0.5 || item.box.style.visibility !== "visible") return false;
      return paintsAfter(turn(item.box.layer, INLINE, item.index), order) && overlaps(rectOf(item.box), painter.rect, 1, 1);
    });
  }
}
