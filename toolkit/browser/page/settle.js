// Waiting for what an action set off, and no longer.
import { ask } from "./channel.js";
import { rootElement } from "./dom.js";
import { pressOutcome } from "./press.js";

const LONGEST_AWAITED_ANIMATION = 1200;
const SLOWEST_DRAWING = 500;
const SLOWEST_INNER_DRAWING = 100;
const POLL = 4;
const QUIET_AFTER_WORK = 20;
const BUSY_TASK = 3;
const LONGEST_STIR = 200;
const TIMERS_AFTER_REQUEST = 1000;
const CALM_TASKS = 2;
const COSMETIC = /color|shadow|border|outline|decoration|background|fill|stroke|^offset$|^computedOffset$|^easing$|^composite$/i;

let olderAnimations = new Set();
// The browser tells of a download only later, when a script's click may already have been answered.
let downloading = false;
globalThis.navigation?.addEventListener("navigate", (event) => (downloading ||= event.downloadRequest !== null && event.isTrusted));

const sleep = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

const nextTask = () =>
  new Promise((done) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => done(port1.close());
    port2.postMessage(null);
  });

// Observers hear of a drawing after it is done, so the page's own have heard by the time ours does.
// An inner frame that is out of sight is never drawn.
export function nextFrame() {
  const drawn = new Promise((done) => {
    const probe = new IntersectionObserver(() => done(probe.disconnect()));
    probe.observe(rootElement(document));
  });
  return Promise.race([drawn, sleep(window === top ? SLOWEST_DRAWING : SLOWEST_INNER_DRAWING)]);
}

function animating() {
  return document.getAnimations().some((animation) => {
    if (animation.playState !== "running" || olderAnimations.has(animation)) return false;
    const remaining = animation.effect.getComputedTiming().endTime - animation.currentTime;
    const moves = (frame) => Object.keys(frame).some((name) => !COSMETIC.test(name));
    return remaining <= LONGEST_AWAITED_ANIMATION && animation.effect.getKeyframes().some(moves);
  });
}

export function begin() {
  pressOutcome();
  ask("begin");
  downloading = false;
  olderAnimations = new Set(document.getAnimations());
}

// Which kind of the action's work is still going on, if any.
function pendingWork(limits) {
  const [timers, requests] = ask("pending").split(" ").map(Number);
  if (requests > 0) return "requests";
  return limits.timers > 0 && (timers > 0 || animating()) ? "timers" : "";
}

// `limits` are in milliseconds; `total` bounds the others. With `timers` at 0, they are ignored.
export async function settle(limits) {
  const press = pressOutcome();
  const start = performance.now();
  let mutations = 0;
  const observer = new MutationObserver(() => mutations++);
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  for (let frames = limits.frames; frames > 0; frames--) await nextFrame();
  let [waited, busy, calmSince] = [false, "", start];
  for (let calmTasks = 0; calmTasks < CALM_TASKS; ) {
    const [mutationsBefore, asked] = [mutations, performance.now()];
    await nextTask();
    const now = performance.now();
    // A framework may render in slices, with no timer to show for it.
    const stirring = mutations !== mutationsBefore || now - asked > BUSY_TASK;
    busy = pendingWork(limits);
    if (busy && now - start < Math.min(limits[busy], limits.total)) {
      [waited, calmTasks, calmSince] = [true, 0, now];
      if (busy === "requests" && limits.timers) limits.timers = Math.max(limits.timers, now - start + TIMERS_AFTER_REQUEST);
      await sleep(POLL);
    } else if (stirring && now - calmSince < LONGEST_STIR) calmTasks = 0;
    else if (waited && !busy && now - calmSince < QUIET_AFTER_WORK) await sleep(POLL);
    else calmTasks++;
  }
  observer.disconnect();
  return { waited, busy, press, downloading };
}
