// What a control is called.
import { attribute, cut, oneLine, select, within } from "./dom.js";

const AUTHORED_NAME_LENGTH = 60;
const ICON_CLASS = /(?:^|\s)(?:fa|bi|mdi|ti|la|ion|icon|glyphicon|ui-icon|lucide|octicon)-(?!(?:solid|regular|light|fw|lg|sm|xs|\dx)\b)([a-z][\w-]*)/;
export const FIELDS = new Set(["input", "select", "textarea"]);

export function visibleText(items, box, field = "text") {
  let text = "";
  let previous = null;
  for (let i = box.index + 1; i < box.end; i++) {
    const item = items[i];
    if (!item.box) text += item.inline && item.tag !== "br" ? "" : " ";
    else if (item.blank) text += " ";
    else if (item[field] && (field === "text" || /tiny|clipped/.test(item.why))) {
      if (previous && Math.abs(item.first.left - previous.last.right) > 2 && item.box !== previous.box) text += " ";
      text += item[field];
      previous = item;
    }
  }
  return oneLine(text);
}

function iconName(element) {
  for (const part of [element, ...select(element, "[class], img, use")].slice(0, 6)) {
    const icon = ICON_CLASS.exec(attribute(part, "class") ?? "");
    if (icon) return icon[1];
    const source = attribute(part, "src") ?? (part.localName === "use" ? part.href?.baseVal : "");
    const file = /([a-z][a-z_-]{2,23})(?:\.\w+)?$/i.exec(source?.startsWith("data:") ? "" : (source ?? "").slice(-60));
    if (file && !/^(png|jpe?g|gif|svg|webp)$/i.test(file[1])) return file[1];
  }
  return (attribute(element, "id") || attribute(element, "class") || "").split(" ")[0].slice(0, 24);
}

function pictureName(element) {
  const inner = select(element, "[alt]:not([alt='']), [aria-label], [title], title")[0];
  const button = inner && Element.prototype.closest.call(inner, "button, a[href]");
  // The bar that holds a Close button is not itself called Close.
  if (!inner || (button && !within(element, button))) return "";
  return attribute(inner, "alt") ?? attribute(inner, "aria-label") ?? attribute(inner, "title") ?? inner.textContent;
}

// For a control with no visible text. `shows` is whether it draws anything, such as an icon.
export function authoredName(items, box, shows) {
  const { element } = box;
  const root = element.getRootNode();
  const labelledBy = (attribute(element, "aria-labelledby") ?? "").split(" ").map((id) => (id && root.getElementById(id)?.textContent) || "");
  const candidates = [
    () => attribute(element, "aria-label"),
    () => labelledBy.join(" "),
    () => attribute(element, "placeholder"),
    () => element.labels?.[0]?.textContent,
    () => shows && visibleText(items, box, "unseen"),
    () => attribute(element, "alt") ?? attribute(element, "title"),
    () => pictureName(element),
    () => (FIELDS.has(box.tag) ? attribute(element, "name")?.slice(0, 24) : shows && iconName(element)),
  ];
  for (const candidate of candidates) {
    const name = oneLine(candidate() || "");
    if (name) return cut(name, AUTHORED_NAME_LENGTH);
  }
  return "";
}
