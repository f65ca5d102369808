// What Python can call in our isolated world. Each answer is one JSON string, the cheapest to carry.
/* global HANDLE */
import {
  choose, describe, describeFocus, focus, insertSecret, linkAddress, linksTo, options, passwords,
  prepare, readBack, setValue,
} from "./fields.js";
import { leftovers, mask, pageMetrics, refCorners, unmask } from "./masks.js";
import { aim, boundsFor, coverControls, dropPoint, throughFrame } from "./pointer.js";
import { expectPress, listenForPresses } from "./press.js";
import { adoptClosedRoot, read } from "./read.js";
import { Failure, elementFor, frameElement } from "./refs.js";
import { scroll } from "./scrolling.js";
import { begin, nextFrame, settle } from "./settle.js";
import { checkSize } from "./walk.js";

// Two steps in one round trip.
function beginWith(name, ...args) {
  begin();
  return methods[name](...args);
}

async function settleThen(limits, name, ...args) {
  const rest = await settle(limits);
  try {
    return { ...rest, found: methods[name](...args) };
  } catch (error) {
    if (error.facts?.failure === "stale_ref") return rest;
    throw error;
  }
}

const methods = {
  aim, begin, beginWith, boundsFor, checkSize, choose, coverControls, describe, describeFocus,
  dropPoint, expectPress, focus, insertSecret, leftovers, linkAddress, linksTo, mask, nextFrame,
  options, pageMetrics, passwords, prepare, read, readBack, refCorners, scroll, setValue, settle,
  settleThen, throughFrame, unmask,
};

globalThis[HANDLE] ??= {
  adoptClosedRoot,
  elementFor,
  frameElement,
  async call(name, args) {
    try {
      return JSON.stringify({ value: await methods[name](...args) });
    } catch (error) {
      if (error instanceof Failure) return JSON.stringify(error.facts);
      throw error;
    }
  },
};

// Registered before the page's scripts run, so that these come first.
listenForPresses();
// A page could swap in other text just for the PDF.
addEventListener("beforeprint", (event) => event.stopImmediatePropagation(), true);
