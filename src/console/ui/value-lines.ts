// Any value as lines of nested text, in the manner of YAML.
import { entries, isMapping } from "../../base/values/value.ts";
import type { Value } from "../../base/values/value.ts";
import { cellText } from "../../tables/table.ts";

export interface ValueLine {
  depth: number;
  /** A key and its colon, after a dash for each list that begins here. */
  lead: string;
  text: string;
  /** The text stands for what has none, such as an empty list. */
  isRemark?: boolean;
  /** The line that this one is a part of. */
  parent?: ValueLine;
}

export function valueLines(value: Value): ValueLine[] {
  const lines: ValueLine[] = [];
  const add = (item: Value, depth: number, lead: string, parent?: ValueLine): void => {
    const parts = partsOf(item);
    if (parts.length === 0) return void lines.push({ depth, lead, parent, ...plain(item) });
    // An item of a list begins on the line of its dash.
    const isItem = lead === "-";
    const head = lead && !isItem ? { depth, lead, text: "", parent } : undefined;
    if (head) lines.push(head);
    const start = lines.length;
    for (const [name, part] of parts)
      if (name === "" && typeof part === "string")
        lines.push({ depth: lead ? depth + 1 : depth, lead: "", text: part, parent: head ?? parent });
      else add(part, lead ? depth + 1 : depth, name, head ?? parent);
    const first = lines[start];
    if (isItem && first) [first.depth, first.lead] = [depth, `- ${first.lead}`.trimEnd()];
  };
  add(value, 0, "");
  return lines;
}

/** The lines whose text or keys hold every word, each under the keys that lead to it. */
export function linesWith(lines: ValueLine[], search: string): ValueLine[] {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return lines;
  const kept = new Set<ValueLine>();
  for (const line of lines) {
    let path = line.text;
    for (let each: ValueLine | undefined = line; each; each = each.parent) path = each.lead + path;
    path = path.toLowerCase();
    if (!words.every((word) => path.includes(word))) continue;
    for (let each: ValueLine | undefined = line; each && !kept.has(each); each = each.parent) kept.add(each);
  }
  return lines.filter((line) => kept.has(line));
}

function partsOf(value: Value): [lead: string, part: Value][] {
  if (Array.isArray(value)) return value.map((item) => ["-", item]);
  if (isMapping(value)) return entries(value).map(([key, item]) => [`${String(key)}:`, item]);
  if (typeof value !== "string" || !value.includes("\n")) return [];
  return value
    .replace(/\r?\n$/, "")
    .split(/\r?\n/)
    .map((line) => ["", line]);
}

function plain(value: Value): Pick<ValueLine, "text" | "isRemark"> {
  if (value === null) return { text: "none", isRemark: true };
  if (value === "") return { text: "empty text", isRemark: true };
  if (Array.isArray(value)) return { text: "empty list", isRemark: true };
  if (isMapping(value)) return { text: "empty", isRemark: true };
  return { text: cellText(value) };
}
