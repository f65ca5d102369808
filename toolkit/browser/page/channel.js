// Our end of the line to watch.js, which runs among the page's own scripts.
// The page can tamper with it, so its answers decide only how long we wait and what gets a ref.
/* global CHANNEL */
const listeners = new WeakMap();
const listening = new WeakSet();

function acknowledge(event) {
  listeners.set(event.target, (listeners.get(event.target) ?? "") + event.detail);
  event.preventDefault();
}

export function ask(question) {
  let answer = "";
  const hear = (event) => (answer = String(event.detail));
  addEventListener(`${CHANNEL}answer`, hear);
  dispatchEvent(new CustomEvent(CHANNEL, { detail: question }));
  removeEventListener(`${CHANNEL}answer`, hear);
  return answer;
}

export function collectListeners(roots) {
  for (const root of [document, ...roots]) {
    if (!listening.has(root)) root.addEventListener(`${CHANNEL}listener`, acknowledge, true);
    listening.add(root);
  }
  ask("listeners");
}

// Letters: c for a click or press, h for hover, d for a drop.
export const listenersOn = (element) => listeners.get(element) ?? "";
