// Builds the inert copy that `evaluate` runs on, from steps that have already been screened.
/* global HANDLE */
const NEVER_BUILT = /^(script|style|link|meta|base|object|embed|noscript|template)$/;

function create(tag, attributes, parent) {
  const svg = tag === "svg" || (parent instanceof SVGElement && parent.localName !== "foreignObject");
  const element = svg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(NEVER_BUILT.test(tag) ? "div" : tag);
  for (const name in attributes) element.setAttribute(name === "data-value" ? "value" : name, attributes[name]);
  return element;
}

function shadowFor(host) {
  try {
    return host.shadowRoot ?? host.attachShadow({ mode: "open" });
  } catch {
    return host;
  }
}

// The steps are in rendered order, so what a slot shows goes back to being its host's child.
function homeFor(parent) {
  const root = parent.getRootNode();
  if (parent.localName !== "slot" || !(root instanceof ShadowRoot)) return [parent, ""];
  return [root.host, parent.name];
}

globalThis[HANDLE] = (address, title, steps) => {
  delete globalThis[HANDLE];
  const { pathname, search, hash } = new URL(address);
  history.replaceState(null, "", location.origin + pathname + search + hash);
  document.title = title;
  const open = [document.body];
  for (const [tag, detail] of steps) {
    const parent = open.at(-1);
    if (!tag) open.pop();
    else if (tag === "#shadow") open.push(shadowFor(parent));
    else if (tag === "#text") homeFor(parent)[0].append(detail);
    else if (tag === "html" || (tag === "body" && open.length === 2)) {
      if (tag === "body") for (const name in detail) document.body.setAttribute(name, detail[name]);
      open.push(parent);
    } else {
      const element = create(tag, detail, parent);
      const [home, slot] = homeFor(parent);
      if (slot) element.slot = slot;
      home.append(element);
      open.push(element);
    }
  }
};
