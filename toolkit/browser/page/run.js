// Runs the agent's function and turns what it returns into text.
/* global HANDLE */
function plain(key, value) {
  if (value instanceof Node) return value.nodeType === 1 ? value.cloneNode(false).outerHTML.replace("></", `>${value.textContent.trim().slice(0, 200)}</`) : value.textContent;
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set || value instanceof NodeList || value instanceof HTMLCollection || value instanceof DOMTokenList) return [...value];
  if (typeof value === "bigint" || value instanceof Error || value instanceof RegExp) return String(value);
  return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
}

globalThis[HANDLE] = async (script, arg, most) => {
  delete globalThis[HANDLE];
  const value = await script(arg);
  const text = typeof value === "string" ? value : (JSON.stringify(value, plain) ?? "undefined");
  if (text.length > most) throw new RangeError(`The result has over ${most} characters; return less.`);
  return text;
};
