// One reading of this frame.
import { writeBlocks } from "./blocks.js";
import { viewportBox } from "./boxes.js";
import { collectListeners } from "./channel.js";
import { loadingPictures } from "./colour.js";
import { findControls } from "./controls.js";
import {
  attribute, bodyElement, boundsOf, closedRoots, cut, oneLine, rectOf, rootElement, shadowOf,
} from "./dom.js";
import { EVERYWHERE, height, intersect, overlaps, width } from "./geometry.js";
import { watchSince } from "./quiet.js";
import { Failure, numbering, resumeNumbering } from "./refs.js";
import { findVeils, lastBackdrop, seeBox, seeRun } from "./sight.js";
import { treeOf } from "./tree.js";
import { newScripts, passwordFormActions, unseenPassages } from "./unseen.js";
import { checkSize, walk } from "./walk.js";

const TOP_FRAME = { opacity: 1, scale: 1, scrolls: true, port: EVERYWHERE, backdrop: [[255, 255, 255, 1]] };
const SMALLEST_FRAME = 12;
const PICTURE_WAIT = 150;

export const lastReading = { items: [] };

// How the parent shows a frame bounds what can be seen in it.
function describeFrame(box, view) {
  if (seeBox(box, view)) return null;
  const rect = rectOf(box);
  const shown = intersect(rect, box.place.clip);
  if (Math.min(width(shown), height(shown)) < SMALLEST_FRAME) return null;
  const { offsetWidth, offsetHeight } = box.element;
  const scale = Math.min(width(rect) / offsetWidth, height(rect) / offsetHeight);
  const port = {
    left: (shown.left - rect.left) / scale,
    top: (shown.top - rect.top) / scale,
    right: (shown.right - rect.left) / scale,
    bottom: (shown.bottom - rect.top) / scale,
  };
  const own = view.beneath.findIndex((painter) => painter.box === box);
  if (own >= 0) view.beneath[own] = { ...view.beneath[own], box: { ...box, tag: "" }, shades: undefined };
  const scrolls = attribute(box.element, "scrolling") !== "no";
  const opacity = box.opacity * view.clearness * (/opacity\(0(\.0\d*)?\)/.test(box.filter) ? 0 : 1);
  return { shown: { opacity, scale: scale * view.scale, scrolls, port, backdrop: lastBackdrop(view) } };
}

function seeText(items, view) {
  const hints = { covers: new Set(), modal: false, fading: 0, cutOff: 0, fadedInView: 0, letters: 0 };
  for (const run of items) {
    if (!run.box || run.blank) continue;
    seeRun(run, view);
    hints.letters += run.text.length;
    if (!run.unseen || !run.first) continue;
    const inView = overlaps(run.first, view.viewport.port, 0, 0);
    if (run.why === "covered" && (view.cover?.box.pinned || view.cover?.veil)) {
      hints.covers.add(view.cover);
      hints.modal ||= view.cover.veil || view.veils.includes(view.cover);
      run.behindDialog = true;
    } else if (run.why === "faded" || run.why === "faint") {
      if (inView) hints.fadedInView += run.unseen.length;
      else if (run.why === "faded" && !run.box.pinned && fadesIn(run.box)) hints.fading += run.unseen.length;
    } else if (run.why === "clipped" && view.locked && run.first.top >= innerHeight && run.box.inside.space === view.page) {
      hints.cutOff += run.unseen.length;
    }
  }
  return hints;
}

// Menus and tool tips are positioned; sections that wait for a scroll are in the flow.
function fadesIn(box) {
  for (; box.element; box = box.parent) {
    if (box.style.position === "absolute") return false;
    if (box.parent.opacity > 0.1 && box.parent.style?.visibility !== "hidden") return true;
  }
  return false;
}

function coverRefs(items, covers) {
  const owners = new Set([...covers].map((cover) => cover.box.pinned));
  return items.filter((item) => item.control?.ref && item.pinned && owners.has(item.pinned)).slice(0, 6).map((item) => item.control.ref);
}

function readOnce(wanted) {
  const frame = wanted.shown ?? TOP_FRAME;
  const view = viewportBox(frame);
  const body = bodyElement(document);
  Object.assign(view, { scale: frame.scale, lowest: Math.max(innerHeight, body ? boundsOf(body).bottom : 0) });
  const found = walk(view, wanted.mostElements);
  const { items } = found;
  findVeils(items, view);
  const { covers, ...hints } = seeText(items, view);
  collectListeners(found.roots);
  findControls(items, view);
  const page = writeBlocks(items, view, { ...wanted, describeFrame: (box) => describeFrame(box, view) });
  lastReading.items = items;
  watchSince(items, window === top && !found.roots.length && !page.frames.length);
  return {
    ...page,
    ...hints,
    fadingNow: hints.fadedInView > hints.letters || (hints.fadedInView > 0 && document.getAnimations().length > 0),
    covered: covers.size > 0,
    coverRefs: coverRefs(items, covers),
    unseen: unseenPassages(found),
    tree: wanted.tree ? treeOf(items) : null,
  };
}

// Counted as DOM.performSearch counts, which also sees into closed shadow roots.
function countNodes() {
  let count = 0;
  const roots = [rootElement(document)];
  for (const root of roots) {
    if (!(root instanceof ShadowRoot)) count += document.evaluate("count(descendant-or-self::node())", root).numberValue;
    else for (const walker = document.createTreeWalker(root); walker.nextNode(); ) count++;
    const elements = root.querySelectorAll("*");
    for (let i = 0; i < elements.length; i++) {
      const element = elements[i];
      const inner = shadowOf(element) ?? (element instanceof HTMLIFrameElement && element.contentDocument && rootElement(element.contentDocument));
      if (inner) roots.push(inner);
    }
  }
  return count;
}

export function adoptClosedRoot(root) {
  for (const host of closedRoots.keys()) if (!host.isConnected) closedRoots.delete(host);
  closedRoots.set(root.host, root);
}

// Nothing is drawn until its style sheets arrive, and without them hidden text would look visible.
async function styled() {
  const blocks = (link) => !link.sheet && !link.disabled && link.href && matchMedia(link.media).matches;
  const waiting = () => document.readyState !== "complete" && [...document.querySelectorAll("head link[rel=stylesheet i]")].some(blocks);
  // A frame of a document that cannot be drawn yet never comes.
  if (waiting()) await new Promise(requestAnimationFrame);
}

export async function read(wanted) {
  checkSize(wanted.mostElements);
  await styled();
  resumeNumbering(wanted.nextRef, wanted.acknowledged);
  if (!rootElement(document)) throw new Failure("no_document");
  let page = readOnce(wanted);
  if (loadingPictures.length) {
    // Text stood on a background picture whose colours were not to hand yet.
    await Promise.race([Promise.all(loadingPictures.splice(0)), new Promise((done) => setTimeout(done, PICTURE_WAIT))]);
    page = readOnce(wanted);
  }
  return {
    ...page,
    url: location.href,
    origin: self.origin,
    title: cut(oneLine(document.title), 200),
    contentType: document.contentType,
    status: performance.getEntriesByType("navigation")[0]?.responseStatus ?? 0,
    scripts: newScripts(),
    passwordForms: passwordFormActions(),
    nodes: countNodes(),
    nextRef: numbering.next,
  };
}
