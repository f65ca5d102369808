// What Python can call in our isolated world. Each answer is one JSON string, the cheapest to carry.
/* global HANDLE */
import {
  choose, describe, describeFocus, focus, insertSecret, linkAddress, linksTo, options, passwords,
  prepare,
  setValue,
} from "./fields.js";
import { mask, pageMetrics, refCorners, showTitle, unmask } from "./masks.js";
import { aim, boundsFor, coverControls, expectPress, listenForPresses, throughFrame } from "./pointer.js";
import { adoptClosedRoot, read } from "./read.js";
import { Failure, elementFor, frameElement } from "./refs.js";
import { scroll } from "./scrolling.js";
import { begin, nextFrame, settle } from "./settle.js";

const methods = {
  aim, begin, boundsFor, choose, coverControls, describe, describeFocus, expectPress,
  focus, insertSecret, linkAddress, linksTo, mask, nextFrame, options, pageMetrics, passwords, prepare, read,
  refCorners, scroll, setValue, settle, showTitle, throughFrame, unmask,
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
