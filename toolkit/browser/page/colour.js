// Colours as [red, green, blue, alpha]. A canvas does the parsing, filtering and blending,
// so every syntax that the browser draws is understood.
export const CLEAR = "rgba(0, 0, 0, 0)";
const COLOUR_FUNCTION = /\b(?:rgba?|oklch|oklab|lab|lch|color)\([^()]*\)/g;
const SAMPLE_SIDE = 6;
const colourCache = new Map();
const imageCache = new Map();

const newCanvas = (side) =>
  new OffscreenCanvas(side, side).getContext("2d", { willReadFrequently: true });
const pixel = (data, at) => [data[at], data[at + 1], data[at + 2], data[at + 3] / 255];
let swatch;

function paint(...layers) {
  swatch ??= newCanvas(1);
  swatch.reset();
  for (const layer of layers) {
    Object.assign(swatch, layer);
    swatch.fillRect(0, 0, 1, 1);
  }
  return pixel(swatch.getImageData(0, 0, 1, 1).data, 0);
}

export function colourOf(css, filter = "") {
  const key = css + filter;
  let colour = colourCache.get(key);
  if (!colour) {
    if (!filter && css.startsWith("rgb")) {
      const [red, green, blue, alpha = 1] = css.match(/[\d.]+(?:e-?\d+)?/g).map(Number);
      colour = [red, green, blue, alpha];
    } else colour = paint({ fillStyle: css, filter: filter || "none" });
    if (colourCache.size > 5000) colourCache.clear();
    colourCache.set(key, colour);
  }
  return colour;
}

export const coloursIn = (css, filter) =>
  (css.match(COLOUR_FUNCTION) ?? []).map((found) => colourOf(found, filter));

export function over(top, opacity, bottom) {
  const alpha = top[3] * opacity;
  const mix = (i) => top[i] * alpha + bottom[i] * (1 - alpha);
  return [mix(0), mix(1), mix(2), 1];
}

export const blended = (top, mode, bottom) => [
  ...paint(
    { fillStyle: `rgba(${bottom})` },
    { fillStyle: `rgb(${top.slice(0, 3)})`, globalCompositeOperation: mode },
  ).slice(0, 3),
  top[3],
];

const linear = (channel) => ((channel / 255 + 0.055) / 1.055) ** 2.4;
const luminance = (c) => 0.2126 * linear(c[0]) + 0.7152 * linear(c[1]) + 0.0722 * linear(c[2]);

// Far below any accessibility standard: the question is whether a person would notice the text.
export function distinct(a, b) {
  if (Math.max(Math.abs(a[0] - b[0]), Math.abs(a[1] - b[1]), Math.abs(a[2] - b[2])) > 64) return true;
  const ratio = (luminance(a) + 0.05) / (luminance(b) + 0.05);
  return ratio > 1.3 || ratio < 1 / 1.3;
}

// A few of a picture's colours; none if it is broken; null if the page may not read its pixels.
export function samplesOf(picture) {
  const key = picture.currentSrc;
  if (imageCache.has(key)) return imageCache.get(key);
  if (picture instanceof HTMLImageElement) {
    if (!picture.complete) return null;
    if (!picture.naturalWidth) return [];
  }
  let samples = null;
  try {
    const context = newCanvas(SAMPLE_SIDE);
    context.drawImage(picture, 0, 0, SAMPLE_SIDE, SAMPLE_SIDE);
    const { data } = context.getImageData(0, 0, SAMPLE_SIDE, SAMPLE_SIDE);
    samples = Array.from({ length: SAMPLE_SIDE ** 2 }, (_, i) => pixel(data, i * 4));
  } catch {
    // Another origin's pixels.
  }
  if (key) imageCache.set(key, samples);
  return samples;
}

const backgrounds = new Map();
export const loadingPictures = [];

export function backgroundPicture(url) {
  if (!backgrounds.has(url)) {
    const picture = new Image();
    picture.src = url;
    backgrounds.set(url, picture);
    if (!picture.complete) loadingPictures.push(picture.decode().catch(() => {}));
  }
  return backgrounds.get(url);
}
