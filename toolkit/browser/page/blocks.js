// Lays the visible runs and controls out as lines of Markdown. browser/marks.py reads the marks.
import { attribute, cut, oneLine, unmarked } from "./dom.js";
import { seeBox } from "./sight.js";
import { frameKey, refFor } from "./refs.js";
import { FRAMES } from "./walk.js";

const [OPEN, BODY, TAIL, CLOSE, ASIDE, ASIDE_END, DECORATION] = "\x01\x02\x03\x04\x05\x06\x07";
const LISTED_OPTIONS = 25;
const GROUP_TAGS = new Map(Object.entries({
  main: "main", nav: "navigation", header: "banner", footer: "contentinfo", aside: "complementary",
  form: "form", dialog: "dialog", section: "region", article: "article", fieldset: "group",
  table: "table", ul: "list", ol: "list", li: "listitem", blockquote: "blockquote", figure: "figure",
}));
const GROUP_ROLES = new Set("main navigation banner contentinfo complementary form dialog alertdialog region article group table grid list listitem listbox menu tablist tabpanel alert search".split(" "));
const DECORATIONS = new Map([["code", "`"], ["del", "~~"], ["s", "~~"], ["strike", "~~"]]);
const BREAKS_A_CELL = /^(table|h[1-3]|pre|iframe|article|section|form|blockquote)$/;

const aside = (text) => ASIDE + text + ASIDE_END;
const decoration = (text) => text.replace(/./g, `${DECORATION}$&`);

export function markOf(control, wanted) {
  const { box, role, name, authored, value, options, states, href } = control;
  control.ref = refFor(box.element);
  let tail = value === null ? "" : ` ="${aside(value.replace(/["\\]/g, "\\$&").replace(/\r?\n/g, "\\n"))}"`;
  if (states) tail += ` ${states}`;
  if (options?.length) {
    const listed = wanted.allOptions ? options : options.slice(0, LISTED_OPTIONS);
    tail += ` options: ${listed.map(aside).join(", ")}`;
    if (listed.length < options.length) tail += ` and ${options.length - listed.length} more`;
  }
  if (wanted.urls && href) tail += ` ${aside(shortAddress(box.element.href.baseVal ?? box.element.href))}`;
  return `${OPEN}${control.ref} ${role}${BODY}${authored ? aside(authored) : name}${TAIL}${tail}${CLOSE}`;
}

const shortAddress = (href) => (/^(https?|mailto|tel):/.test(href) ? cut(oneLine(href), 2000) : "");

// Tables that lay out a page are read as ordinary blocks.
function holdsData(items, table) {
  if (/presentation|none/.test(attribute(table.element, "role") ?? "")) return false;
  let [cells, widest, letters, paragraphs] = [0, 0, 0, 0];
  for (let i = table.index + 1; i < table.end; i++) {
    const item = items[i];
    if (item.box) letters += item.text.length;
    else if (isRow(item)) cells = 0;
    else if (isCell(item)) [widest, letters, paragraphs] = [Math.max(widest, ++cells), 0, 0];
    else if (BREAKS_A_CELL.test(item.tag)) return false;
    else if (!item.inline || item.tag === "br") paragraphs++;
    if (letters > 1000 && paragraphs > 3) return false;
  }
  return widest > 1;
}

const isRow = (box) => box.tag === "tr" || (box.tag === "div" && attribute(box.element, "role") === "row");
const isCell = (box) => box.tag === "td" || box.tag === "th" || (isRow(box.parent) && /cell|header/.test(attribute(box.element, "role") ?? ""));

class Writer {
  constructor(items, view, wanted) {
    Object.assign(this, { items, view, wanted });
    this.page = { lines: [], prefixes: [], lineGroups: [], groups: [["document", -1]], frames: [] };
    this.line = "";
    this.previous = null;
    this.bullet = "";
    this.indent = "";
    this.heading = "";
    this.group = 0;
    this.list = null;
    this.table = null;
    this.row = null;
    this.code = false;
    this.sectioned = false;
    this.inMenu = false;
  }

  push(prefix, line) {
    this.page.prefixes.push(prefix);
    this.page.lines.push(line);
    this.page.lineGroups.push(this.group);
  }

  space() {
    if (this.line && !this.code && !this.line.endsWith(" ") && !this.line.endsWith("\n")) this.line += " ";
  }

  flush() {
    if (this.row) return this.space();
    if (!this.line) return;
    const line = this.code ? this.line.replace(/^\n+/, "").trimEnd() : this.line.trim();
    this.line = "";
    this.previous = null;
    if (!line) return;
    // A menu is a row of links to a person, whatever it is made of.
    const isMenuEntry = this.inMenu && line[0] === OPEN && line.indexOf(CLOSE) === line.length - 1;
    this.push(this.code ? "" : (isMenuEntry ? "" : this.bullet || this.indent) + this.heading, line);
    this.bullet = "";
  }

  lineBreak() {
    if (this.row || this.heading) this.space();
    else if (this.line.endsWith("\n") && !this.code) this.flush();
    else if (this.line) this.line = `${this.code ? this.line : this.line.trimEnd()}\n`;
  }

  text(run) {
    const { box } = run;
    if (run.blank && !this.code) return this.space();
    if (run.taken || (!run.text && !run.blank)) return;
    run.block = this.page.lines.length;
    let text = unmarked(run.blank ? run.data : run.text);
    if (this.row || (!this.code && box.ink.spaces === "collapse")) {
      text = text.replace(/[ \t\n\r\f\xa0]+/g, " ");
      if (this.row) text = text.replaceAll("|", `${DECORATION}\\|`);
      const { previous } = this;
      const apart = previous && run.first && run.first.left - previous.last.right > 2 && run.first.top < previous.last.bottom;
      if (apart || text.startsWith(" ") || !run.node) this.space();
      this.line += text.startsWith(" ") ? text.slice(1) : text;
      if (!run.node && !/\p{Sc}$/u.test(text)) this.space();
    } else {
      // Blank lines part passages, so that one bad paragraph does not cost a whole text file.
      const [first, ...rest] = text.split(/\n[ \t\r]*\n/);
      this.line += first;
      for (const paragraph of rest) {
        this.flush();
        if (this.code) this.push("", "");
        this.line = paragraph;
      }
      run.lastBlock = this.page.lines.length;
    }
    if (run.last) this.previous = run;
  }

  // Returns true if the control's name stands for all that is inside it.
  control(box) {
    const { control } = box;
    const block = (control.block = this.page.lines.length);
    if (this.line.endsWith(CLOSE) || /\w$/.test(this.line.slice(-1))) this.space();
    this.line += markOf(control, this.wanted);
    this.previous = null;
    if (control.wraps) {
      this.space();
      return false;
    }
    for (let i = box.index + 1; i < box.end; i++) {
      const item = this.items[i];
      if (item.box) item.block = block;
      else if (/^h[1-6]$/.test(item.tag) && this.line[0] === OPEN && !this.heading && !this.row) this.bullet ||= `${"#".repeat(item.tag[1])} `;
    }
    return true;
  }

  frame(box) {
    if (!box.element.contentWindow && box.tag !== "embed") return;
    const facts = this.wanted.describeFrame(box);
    if (!facts) return;
    this.flush();
    box.frame = this.page.frames.length;
    this.page.frames.push({ ...facts, key: frameKey(box.element), at: this.page.lines.length, group: this.group });
  }

  // Sets fields for as long as a box is open.
  hold(undo, fields) {
    for (const name in fields) undo[name] = this[name];
    Object.assign(this, fields);
  }

  openGroup(box, undo) {
    const declared = attribute(box.element, "role");
    let role = GROUP_ROLES.has(declared) ? declared : GROUP_TAGS.get(box.tag);
    if (!role && box.control?.wraps) role = "group";
    if (!role || (this.sectioned && !declared && (role === "banner" || role === "contentinfo"))) return role;
    this.page.groups.push([role, this.group]);
    this.hold(undo, { group: this.page.groups.length - 1 });
    if (/^(main|article|region|dialog)$/.test(role)) this.hold(undo, { sectioned: true });
    else if (/^(navigation|banner|contentinfo|menu)$/.test(role)) this.hold(undo, { inMenu: true });
    return role;
  }

  openBlock(box) {
    const { tag, element } = box;
    const undo = {};
    if (this.row) {
      if (isCell(box)) this.openCell(box);
      else this.space();
      return undo;
    }
    if (this.code) {
      if (!this.line.endsWith("\n")) this.lineBreak();
      return undo;
    }
    this.flush();
    const role = this.openGroup(box, undo);
    if (role === "list") this.hold(undo, { list: { number: tag === "ol" ? element.start : null } });
    else if (role === "listitem") {
      const { list } = this;
      if (list && list.number !== null && attribute(element, "value")) list.number = element.value;
      const mark = list && list.number !== null ? `${list.number++}. ` : "- ";
      this.bullet = this.indent + mark;
      this.hold(undo, { indent: this.indent.length < 16 ? `${this.indent}  ` : this.indent });
    } else if (role === "table" || role === "grid") {
      this.hold(undo, { table: holdsData(this.items, box) ? { rows: 0, spans: [] } : null });
    } else if (role === "blockquote" && this.indent.length < 16) this.hold(undo, { indent: `${this.indent}> ` });
    else if (this.table && isRow(box)) this.hold(undo, { row: { column: 0 } });
    else if (tag.length === 2 && tag[0] === "h" && tag[1] > 0) this.hold(undo, { heading: `${"#".repeat(tag[1])} ` });
    else if (tag === "pre") {
      this.push("```", "");
      this.hold(undo, { code: true });
    }
    return undo;
  }

  openCell(box) {
    const { row, table } = this;
    const start = () => {
      this.space();
      this.line += "| ";
      row.column++;
    };
    for (let i = 0; i < row.spanned; i++) start();
    while (table.spans[row.column] > table.rows) start();
    const across = Math.min(box.element.colSpan ?? 1, 50);
    for (let i = 0; i < across; i++) table.spans[row.column + i] = table.rows + (box.element.rowSpan ?? 1);
    row.spanned = across - 1;
    start();
  }

  closeBlock(undo) {
    if ("row" in undo) {
      const columns = this.row.column + (this.row.spanned ?? 0);
      const line = `${this.line.trim()}${" |".repeat(1 + columns - this.row.column)}`;
      this.line = "";
      if (/[^| ]/.test(line)) {
        this.push("", line);
        if (!this.table.ruled) this.push(`${"|-".repeat(columns)}|`, "");
        this.table.ruled = true;
      }
      this.table.rows++;
    } else if (this.code && !("code" in undo)) {
      if (!this.line.endsWith("\n")) this.lineBreak();
    } else this.flush();
    if ("code" in undo) {
      const { prefixes, lines, lineGroups } = this.page;
      if (prefixes.at(-1) === "```") for (const column of [prefixes, lines, lineGroups]) column.pop();
      else this.push("```", "");
    }
    if ("indent" in undo) this.bullet = "";
    Object.assign(this, undo);
  }

  openInline(box) {
    const { tag } = box;
    if (tag === "br") this.lineBreak();
    else if (box.display !== "inline" && box.display !== "contents") this.space();
    if (this.code || box.control) return "";
    const only = this.items[box.index + 1];
    if (tag === "sup" && /^-?\d+$/.test(only?.text ?? "") && /\d$/.test(this.line.slice(-1))) this.line += decoration("^");
    if (!DECORATIONS.has(tag) || !this.items.slice(box.index + 1, box.end).some((item) => item.text && !item.taken)) return "";
    this.line += decoration(DECORATIONS.get(tag));
    return decoration(DECORATIONS.get(tag));
  }

  picture(box) {
    const description = oneLine(attribute(box.element, "alt") ?? "");
    if (!description || seeBox(box, this.view)) return;
    this.space();
    this.line += `(image: ${aside(cut(description, 200))}) `;
  }

  write() {
    const { items } = this;
    const open = [];
    for (let i = 0; i <= items.length; i++) {
      while (open.length && open[open.length - 1].end <= i) {
        const { undo, closing } = open.pop();
        if (undo) this.closeBlock(undo);
        else if (closing === " ") this.space();
        else this.line += closing;
      }
      const item = items[i];
      if (!item) break;
      if (item.box) {
        this.text(item);
        continue;
      }
      const { tag, display, end } = item;
      const flows = item.inline || (display.startsWith("inline") && !GROUP_TAGS.has(tag) && tag !== "pre");
      if (flows && tag !== "text") {
        const closing = this.openInline(item) || (item.inline ? "" : " ");
        if (closing) open.push({ end, undo: null, closing });
      } else open.push({ end, undo: this.openBlock(item), closing: "" });
      if (item.control && this.control(item)) i = end - 1;
      else if (FRAMES.has(tag)) this.frame(item);
      else if (tag === "img" && this.wanted.imageDescriptions) this.picture(item);
    }
    this.flush();
    return this.page;
  }
}

// A picture that links where a headline does needs no description: nobody sees one.
function unnameRepeatedLinks(items) {
  const links = items.filter((item) => item.control?.href.length > 1).map((item) => item.control);
  const named = new Set(links.filter((link) => link.name).map((link) => link.href));
  for (const link of links) if (named.has(link.href) && !link.href.startsWith("javascript:")) link.authored = "";
}

export function writeBlocks(items, view, wanted) {
  unnameRepeatedLinks(items);
  return new Writer(items, view, wanted).write();
}
