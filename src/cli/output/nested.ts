import { textOfBytes } from "../../base/values/json.ts";
import { compareText, sortedByKey } from "../../base/values/key-order.ts";
import { str } from "../../base/values/repr.ts";
import { entries, isMapping } from "../../base/values/value.ts";
import type { Mapping, Value } from "../../base/values/value.ts";
import { paint, splitLines } from "./terminal.ts";
import type { OutputOptions } from "./terminal.ts";

const LINES_IN_PIECE = 1000;

export function nested(data: Value, options: OutputOptions, indent = ""): string {
  const pieces: string[] = [];
  const lines: string[] = [];
  const keyColor = options.failed ? "red" : "cyan";

  // Joined early, lines are freed while they are young, which costs the collector far less.
  function add(line: string): void {
    if (lines.push(line) === LINES_IN_PIECE) pieces.push(lines.splice(0).join("\n"));
  }

  function show(value: Value, margin: string, bullet: string): void {
    if (Array.isArray(value)) showList(value, margin);
    else if (isMapping(value)) showMapping(value, margin);
    else if (typeof value === "string" || value instanceof Uint8Array) {
      splitLines(typeof value === "string" ? value : textOfBytes(value)).forEach((line, at) => {
        add(margin + paint((at === 0 ? bullet : " ".repeat(bullet.length)) + line, "green", options));
      });
    } else add(margin + paint(bullet + str(value), "yellow", options, true));
  }

  function showList(items: Value[], margin: string): void {
    for (const item of items) {
      if (Array.isArray(item) || isMapping(item)) {
        add(margin + paint("|_", options.failed ? "red" : "green", options));
        show(item, `${margin}  `, "");
      } else show(item, margin, "- ");
    }
  }

  function showMapping(value: Mapping, margin: string): void {
    if (margin) add(margin + paint("----------", keyColor, options));
    const pairs = entries(value);
    for (const [key, item] of sortedByKey(pairs) ?? pairs.sort(([a], [b]) => compareText(str(a), str(b)))) {
      add(`${margin}${paint(str(key), keyColor, options)}:`);
      show(item, `${margin}    `, "");
    }
  }

  show(data, indent, "");
  return pieces.concat(lines).join("\n");
}
