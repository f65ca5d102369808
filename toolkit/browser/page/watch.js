// Runs in the page's own world, before its scripts: only from here can one see which elements
// listen for clicks, and which timers and requests an action set off.
/* global CHANNEL */
const LONGEST_AWAITED_TIMER = 1000;
const LONGEST_AWAITED_INTERVAL = 100;
const MESSAGE_REPLY_WAIT = 300;
const KINDS = new Map([
  ...["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"].map((type) => [type, "c"]),
  ...["mouseover", "mouseenter", "pointerenter"].map((type) => [type, "h"]),
  ["drop", "d"],
]);
const { apply } = Reflect;
const { addEventListener: listen, dispatchEvent: dispatch } = EventTarget.prototype;
const { CustomEvent: Message, WeakRef: Weak, queueMicrotask: soon, setTimeout: later } = window;

let timers = new Set();
let requests = new Set();
let unreported = [];
let background = 0;

const wrap = (owner, name, replacement) => {
  owner[name] = new Proxy(owner[name], { apply: replacement });
};

// Work begun by something older than the action, such as a poll, is not the action's doing.
// The mark has to outlast the promise reactions that the callback triggers.
function enterBackground() {
  background++;
  let hops = 8;
  const hop = () => (hops-- ? soon(hop) : background--);
  soon(hop);
}

function watchTimer(name, cancelName, longest, repeats) {
  const tag = name === "requestAnimationFrame" ? -1 : 1;
  wrap(window, name, (native, self, [callback, ...rest]) => {
    if (typeof callback !== "function") return apply(native, self, [callback, ...rest]);
    const id = apply(native, self, [
      function (...args) {
        if (!(repeats ? timers.has(tag * id) : timers.delete(tag * id))) enterBackground();
        return apply(callback, this, args);
      },
      ...rest,
    ]);
    if (!background && !(rest[0] > longest)) timers.add(tag * id);
    return id;
  });
  wrap(window, cancelName, (native, self, args) => {
    timers.delete(tag * args[0]);
    return apply(native, self, args);
  });
}
watchTimer("setTimeout", "clearTimeout", LONGEST_AWAITED_TIMER, false);
watchTimer("setInterval", "clearInterval", LONGEST_AWAITED_INTERVAL, true);
watchTimer("requestAnimationFrame", "cancelAnimationFrame", 0, false);

function startRequest() {
  const token = {};
  if (!background) requests.add(token);
  return () => requests.delete(token) || enterBackground();
}

const watchPromise = (native, self, args) => apply(native, self, args).finally(startRequest());
wrap(window, "fetch", watchPromise);
for (const name of ["json", "text", "blob", "arrayBuffer"]) wrap(Response.prototype, name, watchPromise);
wrap(ReadableStreamDefaultReader.prototype, "read", watchPromise);

wrap(XMLHttpRequest.prototype, "send", (native, self, args) => {
  const result = apply(native, self, args);
  if (self.readyState !== 4) apply(listen, self, ["loadend", startRequest(), { once: true }]);
  return result;
});

// A message may or may not be answered, so an answer is awaited only briefly.
function watchMessage(native, self, args) {
  const result = apply(native, self, args);
  if (!background) {
    const finish = startRequest();
    apply(listen, self, ["message", finish, { once: true }]);
    later(finish, MESSAGE_REPLY_WAIT);
  }
  return result;
}
wrap(WebSocket.prototype, "send", watchMessage);
wrap(Worker.prototype, "postMessage", watchMessage);

function note(target, type) {
  const kind = KINDS.get(type);
  if (kind && target instanceof Element) unreported.push([new Weak(target), kind]);
}

wrap(EventTarget.prototype, "addEventListener", (native, self, args) => {
  note(self, args[0]);
  return apply(native, self, args);
});

for (const { prototype } of [HTMLElement, SVGElement]) {
  for (const type of KINDS.keys()) {
    const descriptor = Object.getOwnPropertyDescriptor(prototype, `on${type}`);
    const set = new Proxy(descriptor.set, {
      apply(native, self, args) {
        if (args[0]) note(self, type);
        return apply(native, self, args);
      },
    });
    Object.defineProperty(prototype, `on${type}`, { ...descriptor, set });
  }
}

apply(listen, window, [
  CHANNEL,
  ({ detail }) => {
    if (detail === "begin") [timers, requests] = [new Set(), new Set()];
    else if (detail === "pending") {
      apply(dispatch, window, [new Message(`${CHANNEL}answer`, { detail: `${timers.size} ${requests.size}` })]);
    } else {
      unreported = unreported.filter(([weak, kind]) => {
        const target = weak.deref();
        if (!target?.isConnected) return target;
        return apply(dispatch, target, [new Message(`${CHANNEL}listener`, { detail: kind, cancelable: true })]);
      });
    }
  },
]);
