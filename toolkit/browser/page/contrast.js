// The colours of text and of what lies behind it, and whether the one stands out from the other.
import { backgroundPicture, blended, colourOf, coloursIn, distinct, over, samplesOf } from "./colour.js";
import { rectOf } from "./dom.js";
import { height } from "./geometry.js";
import { SHADOW, paintsAfter } from "./paint.js";

export const OPAQUE = 0.9;
export const FAINTEST = 0.08;

const samplesIn = (css) =>
  [...css.matchAll(/url\("((?:[^"\\]|\\.)*)"\)/g)].flatMap(([, url]) => samplesOf(backgroundPicture(url.replace(/\\(.)/g, "$1"))) ?? [null]);

export const masksAll = (stencil) => !/gradient|url\("#/.test(stencil) && samplesIn(stencil).every((shade) => shade?.[3] < FAINTEST);

// The colour that a block gives its first line, if this run is on it and the colour differs.
export function firstLineFill(run) {
  for (let box = run.box; box.element && !box.pseudo; box = box.parent) {
    if (box.inline) continue;
    if (run.first.top - rectOf(box).top > height(run.first) * 2 + 40) break;
    const { webkitTextFillColor } = (box.styles.firstLine ??= getComputedStyle(box.element, "::first-line"));
    if (webkitTextFillColor !== inkOf(box).fill && inkOf(box).fill === run.box.ink.fill) return webkitTextFillColor;
    if (box.index - box.parent.index > 2) break;
  }
  return "";
}

// The colours that a painter may show at any one point; null stands for one that we cannot know.
function shadesOf(painter) {
  if (painter.shades) return painter.shades;
  const { box, colour, image } = painter;
  const base = colourOf(colour, box.filter);
  let top = coloursIn(image.replace(/url\(".*"\)/, ""), box.filter);
  top = top.concat(samplesIn(image));
  if (!box.pseudo) {
    if (box.tag === "img" || box.tag === "canvas") top = top.concat(samplesOf(box.element) ?? [null]);
    else if (/^(video|iframe|embed|object|image|use)$/.test(box.tag)) top.push(null);
  }
  const onBase = (shade) => {
    if (!shade || !base[3]) return shade;
    return [...over(shade, 1, base).slice(0, 3), 1 - (1 - shade[3]) * (1 - base[3])];
  };
  const patchy = image !== "none" && box.style.backgroundRepeat !== "repeat" && box.style.backgroundSize !== "cover";
  painter.shades = [...top.map(onBase), ...(patchy || !top.length || box.ragged ? [base] : [])];
  if (box.ragged) painter.shades.push([0, 0, 0, 0]);
  return painter.shades;
}

export function hidingPower(painter) {
  if (painter.veil) return 1;
  const { box } = painter;
  if (box.ragged || box.blend) return 0;
  const photo = !box.pseudo && (box.tag === "img" || box.tag === "video");
  const unknown = photo ? 1 : colourOf(painter.colour)[3];
  return box.opacity * Math.min(...shadesOf(painter).map((shade) => (shade ? shade[3] : unknown)));
}

// The colours that may lie behind something, given the painters under it; null if unknown.
export function backdropOf(beneath, view) {
  beneath.sort((a, b) => (paintsAfter(a.order, b.order) ? -1 : 1));
  const solid = beneath.findIndex((painter) => hidingPower(painter) === 1);
  let colours = solid < 0 ? view.canvas : [[255, 255, 255, 1]];
  for (const painter of (solid < 0 ? beneath : beneath.slice(0, solid + 1)).reverse()) {
    const shades = shadesOf(painter);
    if (!colours || shades.includes(null)) return null;
    const mixed = shades.flatMap((shade) => colours.map((under) => over(shade, painter.box.opacity, under)));
    colours = mixed.filter((_, i) => i % Math.ceil(mixed.length / 48) === 0);
  }
  return colours;
}

export function inkOf(box) {
  if (box.ink) return box.ink;
  const { style } = box;
  const svg = box.styles?.svg && box.tag !== "foreignObject";
  const fill = svg ? style.fill : style.webkitTextFillColor;
  return (box.ink = {
    svg,
    fill,
    strength: box.opacity * (svg ? +style.fillOpacity : 1),
    size: parseFloat(style.fontSize),
    shown: style.visibility === "visible",
    masked: style.webkitTextSecurity !== "none",
    spaces: style.whiteSpaceCollapse,
  });
}

export function standsOut(box, strength, backdrop) {
  const { fill, svg } = inkOf(box);
  const shows = (colour) =>
    backdrop
      ? backdrop.some((under) => {
          const top = box.blend ? blended(colour, box.blend, under) : colour;
          return distinct(over(top, strength, under), under);
        })
      : colour[3] * strength >= FAINTEST;
  if (fill.startsWith("url")) return true;
  if (fill !== "none" && shows(colourOf(fill, box.filter))) return true;
  const { style, lettering } = box;
  if (lettering?.style.backgroundImage.includes("url(")) return true;
  const others = [
    svg ? style.stroke : parseFloat(style.webkitTextStrokeWidth) ? style.webkitTextStrokeColor : "",
    sharpShadows(style.textShadow),
    lettering ? lettering.style.backgroundImage + lettering.style.backgroundColor : "",
  ];
  return coloursIn(others.join(" "), box.filter).some(shows);
}

// A shadow draws the letters only if it is near them and not a smear.
const sharpShadows = (value) =>
  value
    .split(/(?<=px), /)
    .filter((shadow) => (shadow.match(/[\d.]+(?=px)/g) ?? []).every((length) => length <= 10))
    .join(" ");

// A deep inset shadow is a background by other means. It is rare, so it is looked for last.
export function floodAround(box) {
  for (; box.element; box = box.parent) {
    for (const [, colour, x, y, , spread, inset] of box.style.boxShadow.matchAll(SHADOW)) {
      const depth = 2 * spread + Math.max(Math.abs(x), Math.abs(y));
      const shade = colourOf(colour, box.filter);
      if (inset && depth >= height(rectOf(box)) && shade[3] >= OPAQUE) return [shade];
    }
    if (box.drawn) break;
  }
  return null;
}
