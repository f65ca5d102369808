// A ref names one element for good. Python hands out the numbers, so frames never share one.
const refByElement = new WeakMap();
const elementByRef = new Map();
export const numbering = { next: 1, highest: 0 };

// Numbers given out by a read that never arrived were not reserved, and may be another frame's now.
export function resumeNumbering(next, acknowledged) {
  if (numbering.highest > acknowledged || elementByRef.size > 50000) {
    for (const [ref, weak] of elementByRef) {
      const element = weak.deref();
      if (element && ref <= acknowledged) continue;
      elementByRef.delete(ref);
      if (element) refByElement.delete(element);
    }
  }
  Object.assign(numbering, { next, highest: acknowledged });
}

export function refFor(element) {
  let ref = refByElement.get(element);
  if (!ref) {
    ref = numbering.highest = numbering.next++;
    refByElement.set(element, ref);
    elementByRef.set(ref, new WeakRef(element));
  }
  return ref;
}

export const knownRef = (element) => refByElement.get(element);

// A refusal that Python turns into an error with this code.
export class Failure extends Error {
  constructor(code, facts = {}) {
    super(code);
    this.facts = { failure: code, ...facts };
  }
}

export function elementFor(ref) {
  const element = elementByRef.get(ref)?.deref();
  if (!element?.isConnected) throw new Failure("stale_ref");
  return element;
}

const frameKeys = new WeakMap();
const frameElements = [];

export function frameKey(element) {
  if (!frameKeys.has(element)) frameKeys.set(element, frameElements.push(new WeakRef(element)) - 1);
  return frameKeys.get(element);
}

export function frameElement(key) {
  const element = frameElements[key]?.deref();
  if (!element?.isConnected) throw new Failure("stale_ref");
  return element;
}
