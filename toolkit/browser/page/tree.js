// The visible page as a flat list of open, text and close steps, for html and the inert copy.
import { isPassword, optionsOf } from "./controls.js";
import { attribute, cut, oneLine, shadowOf, unmarked } from "./dom.js";
import { linesHolding } from "./walk.js";

const TOKEN = /^[\w:./@%#-]{1,48}$/;
const MOST_CLASSES = 12;
const TOKEN_ATTRIBUTES = ["id", "name", "type", "role", "for", "colspan", "rowspan", "lang", "method", "rel", "target"];
const FLAGS = ["disabled", "required", "readonly", "multiple", "open"];

function attributesOf({ element, control, tag }) {
  const kept = {};
  for (const name of TOKEN_ATTRIBUTES) {
    const value = attribute(element, name);
    if (value && TOKEN.test(value)) kept[name] = value;
  }
  const classes = (attribute(element, "class") ?? "").split(/\s+/).filter((name) => TOKEN.test(name));
  if (classes.length) kept.class = classes.slice(0, MOST_CLASSES).join(" ");
  for (const name of FLAGS) if (attribute(element, name) !== null) kept[name] = "";
  const link = tag === "a" && control ? "href" : tag === "img" ? "src" : tag === "form" ? "action" : "";
  const written = link && attribute(element, link);
  // The copy has the top page's address and no <base>.
  const rebased = written && (window !== top || document.baseURI !== location.href);
  const address = rebased ? URL.parse(written, document.baseURI)?.href : written;
  if (address && !/^\s*(data|blob|javascript|vbscript):/i.test(address)) kept[link] = cut(oneLine(address), 2000);
  if (control) {
    kept["data-ref"] = String(control.ref);
    if (element.checked) kept.checked = "";
    if (tag === "input" && !isPassword(element)) {
      const value = control.role === "button" ? control.name : control.value;
      if (value) kept.value = value;
    }
  }
  return kept;
}

// A step opens an element, [tag, attributes, line], or closes one, []. The others are
// ["#text", text, first line, last line], ["#value", text] and ["#frame", index].
export function treeOf(items) {
  // Elements with nothing visible in them go, since an id or class is hidden text too.
  for (let i = items.length - 1; i >= 0; i--) {
    const item = items[i];
    const box = item.box ? (item.text ? (item.box.pseudo ? item.box.parent : item.box) : null) : item;
    if (!box) continue;
    if (item.box || item.control || item.frame !== undefined || (item.drawn && item.opacity > 0.1) || /^(br|hr|td|th|html|body)$/.test(item.tag)) box.kept = true;
    if (box.kept) box.parent.kept = true;
  }
  const steps = [];
  const open = [];
  for (let i = 0; i <= items.length; i++) {
    while (open.length && open.at(-1) <= i) {
      open.pop();
      steps.push([]);
    }
    const item = items[i];
    if (!item) break;
    if (item.box) {
      if (item.blank || item.text) steps.push(["#text", unmarked(item.blank ? item.data : item.text), ...linesHolding(item)]);
      continue;
    }
    if (!item.kept) {
      i = item.end - 1;
      continue;
    }
    const { tag, element, control } = item;
    const block = control ? control.block : -1;
    steps.push([/^[a-z][\w-]{0,40}$/i.test(tag) ? tag : "span", attributesOf(item), block]);
    open.push(item.end);
    if (item.frame !== undefined) steps.push(["#frame", item.frame]);
    if (shadowOf(element)) {
      steps.push(["#shadow", {}, -1]);
      open.push(item.end);
    } else if (tag === "textarea" && control?.value) steps.push(["#value", control.value]);
    else if (tag === "select" && control?.options.length) {
      for (const option of optionsOf(element)) {
        const facts = { ...(option.selected && { selected: "" }), ...(TOKEN.test(option.value) && { "data-value": option.value }) };
        steps.push(["option", facts, -1], ["#value", cut(oneLine(option.label), 100)], []);
      }
    }
  }
  return steps;
}
