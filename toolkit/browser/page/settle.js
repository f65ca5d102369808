// Waiting for what an action set off, and no longer.
import { ask } from "./channel.js";
import { pressOutcome } from "./pointer.js";

const LONGEST_AWAITED_ANIMATION = 1200;
const POLL = 4;
const QUIET_AFTER_WORK = 20;
const BUSY_TASK = 3;
const COSMETIC = /color|shadow|border|outline|decoration|background|fill|stroke|^offset$|^computedOffset$|^easing$|^composite$/i;

let olderAnimations = new Set();
let mutations = 0;
const observer = new MutationObserver(() => mutations++);

const sleep = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

const nextTask = () =>
  new Promise((done) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => done(port1.close());
    port2.postMessage(null);
  });

// A frame that is out of sight gets no animation frames.
export const nextFrame = () => Promise.race([new Promise(requestAnimationFrame), sleep(60)]);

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
  olderAnimations = new Set(document.getAnimations());
}

// `limits` are in milliseconds. A limit of 0 ignores that kind of work.
export async function settle(limits) {
  const press = pressOutcome();
  const start = performance.now();
  let [waited, calmTasks, calmSince, busy] = [false, 0, start, ""];
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  for (let frames = limits.frames; frames > 0; frames--) await nextFrame();
  for (;;) {
    const [before, asked] = [mutations, performance.now()];
    await nextTask();
    const now = performance.now();
    const [timers, requests] = ask("pending").split(" ").map(Number);
    const stirring = mutations !== before || now - asked > BUSY_TASK;
    const scripted = limits.timers > 0 && (timers > 0 || animating());
    busy = requests > 0 ? "requests" : scripted ? "timers" : "";
    const patience = Math.max(requests > 0 ? limits.requests : 0, scripted ? limits.timers : 0);
    if (now - start < patience) {
      [waited, calmTasks, calmSince] = [true, 0, now];
      // Timers that follow a slow request get their own allowance.
      if (requests > 0 && limits.timers) limits.timers = Math.max(limits.timers, now - start + 1000);
      await sleep(POLL);
    } else if (stirring && now - calmSince < 200) calmTasks = 0;
    else if (waited && !busy && now - calmSince < QUIET_AFTER_WORK) await sleep(POLL);
    else if (++calmTasks >= 2) break;
  }
  observer.disconnect();
  return { waited, busy, press };
}
