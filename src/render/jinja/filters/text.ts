import { posix } from "node:path";
import { globMatch } from "../../../base/glob.ts";
import { resultOrUndefined } from "../../../base/errors.ts";
import { table } from "../builtin.ts";
import { TemplateError } from "../errors.ts";
import { checkCount, joinText, repeatText, work } from "../limits.ts";
import { asDict, asInteger, asText, characters, itemsOf, lengthOf, truthy } from "../values/convert.ts";
import { percentFormat } from "../values/format.ts";
import { str } from "../values/print.ts";
import { Pattern } from "../values/regex.ts";
import {
  capitalize,
  encode,
  isSpace,
  justify,
  replace,
  split,
  splitLines,
  strip,
} from "../values/strings.ts";
import { Tuple } from "../values/types.ts";
import type { Val } from "../values/types.ts";

const BLANKS = /([\t\n\v\f\r ]+)/;
/** After a hyphen between words of letters, and on both sides of a dash. */
const HYPHEN_BREAK =
  /(?<=\p{L}-?\p{L}-)(?=\p{L}-?\p{L})|(?<=[\w!"'&.,?])(?=--{1,8}\w)|(?<=[\w!"'&.,?]--{1,8})(?=\w)/u;

function indent(value: Val, width: Val = 4, first: Val = false, blank: Val = false): string {
  const margin = typeof width === "string" ? width : repeatText(" ", asInteger(width));
  const lines = splitLines(`${asText(value)}\n`);
  const indented = lines.map((line, at) =>
    (at ? line || truthy(blank) : truthy(first)) ? margin + line : line,
  );
  return joinText(indented, "\n");
}

function truncate(
  value: Val,
  length: Val = 255,
  killWords: Val = false,
  end: Val = "...",
  leeway: Val = null,
): Val {
  const room = asInteger(length) - lengthOf(end);
  if (room < 0) throw new TemplateError("the length is less than that of the ending");
  if (lengthOf(value) <= asInteger(length) + asInteger(leeway ?? 5)) return value;
  const kept = [...characters(asText(value)).slice(0, room)].join("");
  return (truthy(killWords) ? kept : (split(kept, " ", 1, true)[0] ?? "")) + asText(end);
}

function wordWrap(
  value: Val,
  width: Val = 79,
  breakWords: Val = true,
  newline: Val = null,
  atHyphens: Val = true,
): Val {
  const ending = asText(newline ?? "\n");
  const wrap = (line: string): string[] =>
    wrapLine(line, asInteger(width), truthy(breakWords), truthy(atHyphens));
  return joinText(
    splitLines(asText(value)).map((line) => joinText(wrap(line), ending)),
    ending,
  );
}

/** Breaks one line where Python's `textwrap` does. */
function wrapLine(text: string, width: number, breakWords: boolean, atHyphens: boolean): string[] {
  if (width < 1) throw new TemplateError("the width must be at least 1");
  const words = text.split(BLANKS).flatMap((word) => (atHyphens ? word.split(HYPHEN_BREAK) : [word]));
  const waiting = words.filter(Boolean).reverse();
  const lines: string[] = [];
  while (waiting.length) {
    work();
    if (lines.length && waiting.at(-1)?.trim() === "") waiting.pop();
    const line = takeLine(waiting, width, breakWords, atHyphens);
    if (line.at(-1)?.trim() === "") line.pop();
    if (line.length) checkCount(lines.push(line.join("")));
  }
  return lines;
}

function takeLine(waiting: string[], width: number, breakWords: boolean, atHyphens: boolean): string[] {
  const line: string[] = [];
  let room = width;
  for (let word = waiting.pop(); word !== undefined; word = waiting.pop()) {
    if (word.length <= room) {
      line.push(word);
      room -= word.length;
      continue;
    }
    if (word.length > width && breakWords) {
      const hyphen = atHyphens ? word.slice(0, room).lastIndexOf("-") : -1;
      const cut = hyphen > 0 && /[^-]/.test(word.slice(0, hyphen)) ? hyphen + 1 : room;
      line.push(word.slice(0, cut));
      waiting.push(word.slice(cut));
    } else (line.length ? waiting : line).push(word);
    break;
  }
  return line;
}

function isListed(value: Val, patterns: Val): boolean {
  return (typeof patterns === "string" ? [patterns] : itemsOf(patterns)).map(asText).some((pattern) => {
    if (globMatch(pattern, asText(value))) return true;
    const regex = resultOrUndefined(() => new Pattern(`\\A${pattern}\\Z`));
    // A glob need not be a valid regular expression too.
    if (!regex) return false;
    return regex.groups(asText(value), true) !== null;
  });
}

function joinPath(first: Val, rest: Val): string {
  const parts = [first, ...itemsOf(rest)].map((part) => posix.normalize(asText(part)));
  return posix.normalize(joinText(parts, "/")).replace(/(?<=.)\/$/, "");
}

function shellQuote(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${replace(text, "'", `'"'"'`)}'`;
}

export const TEXT_FILTERS = table("filter", {
  string: str,
  lower: (value) => str(value).toLowerCase(),
  upper: (value) => str(value).toUpperCase(),
  capitalize: (value) => capitalize(str(value)),
  title: (value) => str(value).replace(/[^-\s({[<]+/g, capitalize),
  "trim(chars?)": (value, chars = null) => strip(str(value), chars),
  "center(width?)": (value, width = 80) => justify(str(value), asInteger(width), " ", "centre"),
  "replace(old, new, count?)": (value, old, replacement, limit = null) =>
    replace(str(value), str(old), str(replacement), asInteger(limit ?? -1)),
  "format(*values, **named)": (value, values, named) => {
    const isNamed = asDict(named).size > 0;
    if (isNamed && truthy(values))
      throw new TemplateError("it takes positional or keyword arguments, not both");
    return percentFormat(str(value), isNamed ? named : new Tuple(itemsOf(values)));
  },
  "indent(width?, first?, blank?)": indent,
  "truncate(length?, killwords?, end?, leeway?)": truncate,
  "wordwrap(width?, break_long_words?, wrapstring?, break_on_hyphens?)": wordWrap,
  wordcount: (value) => str(value).match(/[\p{L}\p{N}_]+/gu)?.length ?? 0,
  quote: (value) => shellQuote(asText(value ?? "")),
  contains_whitespace: (value) => isSpace(asText(value)),
  "to_bytes(encoding?)": (value, encoding = null) =>
    value instanceof Uint8Array ? value : encode(asText(value), encoding ?? "utf-8"),
  to_snake_case: (value) =>
    asText(value)
      .replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=.)(?=\p{Lu}\p{Ll})/gsu, "_")
      .toLowerCase(),
  "to_camelcase(uppercamel?)": (value, upper = false) =>
    split(asText(value), "_", -1)
      .map((word, at) => (at || truthy(upper) ? capitalize(word) : word))
      .join(""),
  "path_join(*parts, use_posixpath?)": joinPath,
  "check_whitelist_blacklist(whitelist?, blacklist?)": (value, allowed = null, barred = null) =>
    !(truthy(barred) && isListed(value, barred)) && (!truthy(allowed) || isListed(value, allowed)),
  regex_escape: (value) => asText(value).replace(/[()[\]{}?*+\-|^$\\.&~# \t\n\r\v\f]/g, "\\$&"),
  "regex_search(rgx, ignorecase?, multiline?)": (value, pattern, ignorecase, multiline) =>
    new Pattern(pattern, ignorecase, multiline).groups(asText(value), false),
  "regex_match(rgx, ignorecase?, multiline?)": (value, pattern, ignorecase, multiline) =>
    new Pattern(pattern, ignorecase, multiline).groups(asText(value), true),
  "regex_replace(rgx, val, ignorecase?, multiline?)": (value, pattern, replacement, ignorecase, multiline) =>
    new Pattern(pattern, ignorecase, multiline).replace(asText(value), asText(replacement)),
});
