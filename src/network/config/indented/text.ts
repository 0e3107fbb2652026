// Config text as statements, each with the banner or block that follows it.
import { CommandError } from "../../../base/errors.ts";
import { optimize } from "../../../base/heap.ts";
import { getOrCreate } from "../../../base/maps.ts";
import { firstMatch, firstRule, matches } from "../tree/contexts.ts";
import type { FreeText } from "../tree/node.ts";
import type { IndentedRules } from "./rules.ts";

export interface ConfigStatement {
  number: number;
  indent: number;
  text: string;
  isComment: boolean;
  free?: FreeText;
}

export const MAX_DEPTH = 32;
/** So many take long enough to be worth compiling the code for. */
const MANY_LINES = 2000;
/** The lines that are left out or have text after them. Few are, which one test tells. */
const specials = new WeakMap<IndentedRules, (RegExp | { match: RegExp })[]>();
const BANNER_MARKS = [..."^@~|&$*=+#%"];

export function statementsOf(text: string, rules: IndentedRules): ConfigStatement[] {
  const lines = text.split(text.includes("\r") ? /\r\n?|\n/ : "\n");
  if (lines.length > MANY_LINES) optimize();
  const hasTabs = text.includes("\t");
  const special = getOrCreate(specials, rules, () => [...rules.volatile, ...rules.banners, ...rules.blocks]);
  const statements: ConfigStatement[] = [];
  for (let at = 0; at < lines.length; at++) {
    const raw = lines[at]!;
    const line = hasTabs ? raw.trim().replaceAll("\t", " ") : raw.trim();
    if (line === "") continue;
    const isPlain = !matches(special, line);
    if (!isPlain && matches(rules.volatile, line)) continue;
    const number = at + 1;
    const statement: ConfigStatement = {
      number,
      indent: raw.indexOf(line.charAt(0)),
      text: line,
      isComment: rules.comment.test(line),
      free: undefined,
    };
    statements.push(statement);
    if (isPlain) continue;
    const banner = firstMatch(rules.banners, line)?.[0];
    const block = firstRule(rules.blocks, line)?.rule;
    if (banner !== undefined && banner !== line) {
      const rest = raw.trimStart().slice(banner.length).trimStart();
      // Devices print the character Ctrl-C as two.
      const mark = rest.startsWith("^C") && isClosed("^C", rest, lines, at) ? "^C" : rest.charAt(0);
      const body = [rest.slice(mark.length)];
      while (!body.at(-1)!.includes(mark)) body.push(lines[++at] ?? neverClosed(number));
      const [last = "", ...beyond] = body.pop()!.split(mark);
      if (beyond.join("").trim() !== "")
        throw new CommandError(
          `line ${at + 1}: the banner's closing mark ${JSON.stringify(mark)} is in its text`,
        );
      statement.text = banner;
      statement.free = { lines: [...body.map((each) => each.trimEnd()), last] };
    } else if (block) {
      const body: string[] = [];
      while (body.at(-1)?.trim() !== block.until) body.push(lines[++at] ?? neverClosed(number));
      const margin = new RegExp(`^ {0,${body.pop()!.search(/\S/)}}`);
      const inner = block.verbatim
        ? body.map((each) => each.replace(margin, "").trimEnd())
        : body.map((each) => each.trim()).filter(Boolean);
      statement.free = { lines: inner, until: block.until };
    }
  }
  return rules.prefixes.length === 0 ? statements : withPrefixes(statements, rules);
}

/** Puts a section's line in front of each line under it, where the rules say that both forms mean the same. */
function withPrefixes(
  statements: ConfigStatement[],
  { prefixes, negation }: IndentedRules,
): ConfigStatement[] {
  const joined: ConfigStatement[] = [];
  let open: { head: ConfigStatement; lines: RegExp[] } | undefined;
  for (const statement of statements) {
    const verb = statement.text.startsWith(`${negation} `) ? `${negation} ` : "";
    const rest = statement.text.slice(verb.length);
    if (open && matches(open.lines, rest)) {
      if (joined.at(-1) === open.head) joined.pop();
      joined.push({ ...statement, indent: open.head.indent, text: `${verb}${open.head.text} ${rest}` });
    } else if (!(open && statement.isComment)) {
      const lines = firstRule(prefixes, statement.text)?.rule.lines;
      open = lines && { head: statement, lines };
      joined.push(statement);
    }
  }
  return joined;
}

function isClosed(mark: string, rest: string, lines: string[], at: number): boolean {
  if (rest.includes(mark.charAt(0), 1)) return rest.includes(mark, 1);
  for (let next = at + 1; next < lines.length; next++) if (lines[next]!.includes(mark)) return true;
  return false;
}

function neverClosed(number: number): never {
  throw new CommandError(`line ${number}: the text that starts here is never closed`);
}

/** A command and its free text, as the lines that are typed or printed. */
export function linesWith(command: string, free: FreeText | undefined, indent = ""): string[] {
  if (!free) return [indent + command];
  if (free.until !== undefined)
    return [command, ...free.lines, free.until].map((line) => line && indent + line);
  const text = free.lines.join("\n");
  const mark = BANNER_MARKS.find((each) => !text.includes(each) && !(each === "^" && text.startsWith("C")));
  if (mark === undefined)
    throw new CommandError(`a banner must lack one of ${BANNER_MARKS.join(" ")}, to end it with`);
  return `${indent}${command} ${mark}${text}${mark}`.split("\n");
}
