import { isAscii, isUtf8 } from "node:buffer";
import { TemplateError } from "../errors.ts";
import { checkCount, checkLength, joinText, repeatText, work } from "../limits.ts";
import { asInteger, asText, itemsOf, lengthOf } from "./convert.ts";
import type { Val } from "./types.ts";

const SPACE = /[^\S\ufeff]|[\x1c-\x1f\x85]/;
const WORD = /(?:[^\s\x1c-\x1f\x85]|\ufeff)+/g;
const LINE = /([^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]*)(?:\r\n|[^]|$)/g;

/** What a backslash and a letter stand for, in a string literal or a replacement. */
export function isSpace(char: string): boolean {
  return SPACE.test(char);
}

export function strip(text: string, chars: Val, sides: "left" | "right" | "both" = "both"): string {
  const unwanted = chars === null ? undefined : new Set(asText(chars));
  const drops = (char = ""): boolean => (unwanted ? unwanted.has(char) : isSpace(char));
  const units = unwanted && /[\ud800-\udfff]/.test(asText(chars)) ? (itemsOf(text) as string[]) : text;
  let [start, end] = [0, units.length];
  while (sides !== "right" && start < end && drops(units[start])) start++;
  while (sides !== "left" && end > start && drops(units[end - 1])) end--;
  const kept = units.slice(start, end);
  return typeof kept === "string" ? kept : kept.join("");
}

export function split(text: string, separator: Val, limit: number, fromRight = false): string[] {
  if (separator === "") throw new TemplateError("the separator is empty");
  if (limit >= 0 && fromRight) {
    const mirrored = split(
      reverseText(text),
      separator === null ? null : reverseText(asText(separator)),
      limit,
    );
    return mirrored.map(reverseText).reverse();
  }
  const parts: string[] = [];
  if (separator === null) {
    for (const word of text.matchAll(WORD)) {
      if (parts.length === limit) return [...parts, text.slice(word.index)];
      checkCount(parts.push(word[0]));
    }
    return parts;
  }
  const mark = asText(separator);
  let start = 0;
  for (let at = text.indexOf(mark); at >= 0 && parts.length !== limit; at = text.indexOf(mark, start)) {
    checkCount(parts.push(text.slice(start, at)));
    start = at + mark.length;
  }
  parts.push(text.slice(start));
  return parts;
}

export function reverseText(text: string): string {
  return itemsOf(text).toReversed().join("");
}

export function splitLines(text: string, keepEnds = false): string[] {
  const lines: string[] = [];
  LINE.lastIndex = 0;
  for (let found; (found = LINE.exec(text))?.[0];) checkCount(lines.push(found[keepEnds ? 0 : 1] ?? ""));
  return lines;
}

export function replace(text: string, old: string, replacement: string, limit = -1): string {
  let parts: string[];
  if (old === "") {
    const gaps = ["", ...(itemsOf(text) as string[]), ""];
    parts = limit < 0 || limit >= gaps.length ? gaps : [...gaps.slice(0, limit), gaps.slice(limit).join("")];
  } else parts = split(text, old, limit);
  return joinText(parts, replacement);
}

/** `String.replace` that stops as soon as the result is too long. */
export function substitute(text: string, pattern: RegExp, fill: (match: RegExpExecArray) => string): string {
  let [result, done] = ["", 0];
  // Not by matchAll, which copies the pattern each time. `fill` may use the pattern too.
  for (let from = 0, match; ;) {
    pattern.lastIndex = from;
    if (!(match = pattern.exec(text))) break;
    result += text.slice(done, match.index) + fill(match);
    from = done = match.index + match[0].length;
    if (!match[0]) from += /[uv]/.test(pattern.flags) && (text.codePointAt(done) ?? 0) > 0xffff ? 2 : 1;
    checkLength(result.length);
    work();
  }
  return result + text.slice(done);
}

export function character(code: Val): string {
  const point = asInteger(code);
  if (point < 0 || point > 0x10ffff) throw new TemplateError("no character has that number");
  return String.fromCodePoint(point);
}

export function capitalize(text: string): string {
  const [first = ""] = text;
  return first.toUpperCase() + text.slice(first.length).toLowerCase();
}

export function justify(text: string, width: number, fill: Val, side: "left" | "right" | "centre"): string {
  if (lengthOf(asText(fill)) !== 1) throw new TemplateError("the fill must be one character");
  const missing = Math.max(0, width - lengthOf(text));
  // Python puts the odd space on the left only when the width is odd.
  const before =
    side === "left" ? 0 : side === "right" ? missing : Math.floor(missing / 2) + (missing & width & 1);
  return repeatText(asText(fill), before) + text + repeatText(asText(fill), missing - before);
}

export function isLower(text: string): boolean {
  return /\p{Lowercase}/u.test(text) && !/[\p{Uppercase}\p{Lt}]/u.test(text);
}

export function isUpper(text: string): boolean {
  return /\p{Uppercase}/u.test(text) && !/[\p{Lowercase}\p{Lt}]/u.test(text);
}

export function encode(text: string, name: Val): Uint8Array {
  const encoding = encodingOf(name);
  const bytes = Buffer.from(text, encoding);
  if (bytes.toString(encoding) !== text)
    throw new TemplateError("the text has a character that this encoding lacks");
  return bytes;
}

export function decode(bytes: Uint8Array, name: Val): string {
  const encoding = encodingOf(name);
  const valid = encoding === "latin1" || (encoding === "ascii" ? isAscii(bytes) : isUtf8(bytes));
  if (!valid) throw new TemplateError("the bytes are not valid in this encoding");
  return Buffer.from(bytes).toString(encoding);
}

function encodingOf(name: Val): BufferEncoding {
  const bare = asText(name).toLowerCase().replace(/[-_]/g, "");
  if (bare === "utf8" || bare === "ascii" || bare === "latin1") return bare;
  if (bare === "iso88591") return "latin1";
  throw new TemplateError("only the encodings utf-8, ascii and latin-1 are supported");
}
