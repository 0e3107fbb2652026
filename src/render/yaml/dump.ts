import { findConfusable, findConfusableAround } from "../../base/confusables.ts";
import { CommandError } from "../../base/errors.ts";
import { sortedByKey } from "../../base/values/key-order.ts";
import { checkDepth, hexEscape, isNumeric, pairsOf, reprNumber } from "../../base/values/repr.ts";
import { isMapping, kindOf } from "../../base/values/value.ts";
import { readsAsText } from "./scalar.ts";

interface DumpOptions {
  /** True: all inline. False, the default: all in blocks. Null: inline where a collection holds only scalars. */
  flow?: boolean | null;
  /** 2 to 9. */
  indent?: number;
}

/** YAML in the layout of Salt's `safe_dump` (PyYAML on libyaml), ending in a newline. Keys of one type are sorted. */
export function dumpYaml(value: unknown, options: DumpOptions = {}): string {
  return new Writer(options).document(value);
}

interface Nesting {
  /** The enclosing collection's margin; undefined at the top. */
  margin: number | undefined;
  depth: number;
  inFlow: boolean;
  /** A list in a mapping is not indented. */
  inMapping: boolean;
}

/** The column after which long lines fold. */
const WIDTH = 80;
const LONGEST_SIMPLE_KEY = 128;
const NEEDS_ESCAPES = /[^\n -~\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]| \n|\n /;
const NEVER_PLAIN = /^(?:---|\.\.\.|[ #,[\]{}&*!|>'"%@`]|[-?](?: |$))|:(?: |$)| #| $|\n/;
const NOT_PLAIN_IN_FLOW = /[,?[\]{}:]/;
const ESCAPED = /[^ !#-[\]-~\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/gu;
const SHORT_ESCAPES = new Map(
  Array.from('\0\x07\b\t\n\v\f\r\x1b"\\\x85\xa0\u2028\u2029', (character, at) => [
    character,
    '0abtnvfre"\\N_LP'[at],
  ]),
);
const NOT_FINITE: Record<string, string> = { nan: ".nan", inf: ".inf", "-inf": "-.inf" };

class Writer {
  private text = "";
  private column = 0;
  private afterSpace = true;
  /** The line so far holds only indentation and the marks `-`, `?` and `:`, so a block can start on it. */
  private lineIsOpen = true;
  private readonly step: number;

  constructor(private readonly options: DumpOptions) {
    const { indent = 2 } = options;
    this.step = indent >= 2 && indent <= 9 ? indent : 2;
  }

  document(value: unknown): string {
    this.node(value, { margin: undefined, depth: 0, inFlow: false, inMapping: false });
    this.startLine(0);
    return this.text;
  }

  private node(value: unknown, place: Nesting): void {
    checkDepth(place.depth);
    if (Array.isArray(value)) return this.list(value, place);
    const pairs = pairsOf(value);
    if (pairs) return this.mapping(sortedByKey(pairs) ?? pairs, place);
    const margin = (place.margin ?? 0) + this.step;
    if (value instanceof Uint8Array) this.bytes(value, margin, place.inFlow);
    else this.fold(formatScalar(value, place.inFlow), margin);
  }

  private list(items: unknown[], place: Nesting): void {
    const inner = this.inside(place, items, false);
    if (inner.inFlow) return this.inline("[", "]", items, inner.margin, (item) => this.node(item, inner));
    if (place.inMapping && !this.lineIsOpen) inner.margin -= this.step;
    for (const item of items) {
      this.startLine(inner.margin);
      this.blockMark("-");
      this.node(item, inner);
    }
  }

  private mapping(pairs: [unknown, unknown][], place: Nesting): void {
    const inner = this.inside(place, pairs.flat(), true);
    if (inner.inFlow) return this.inline("{", "}", pairs, inner.margin, (pair) => this.pair(pair, inner));
    for (const pair of pairs) {
      this.startLine(inner.margin);
      this.pair(pair, inner);
    }
  }

  private inside(place: Nesting, children: unknown[], inMapping: boolean): Nesting & { margin: number } {
    const { flow = false } = this.options;
    const inFlow = place.inFlow || children.length === 0 || (flow ?? !children.some(needsBlock));
    const margin = place.margin === undefined && !inFlow ? 0 : (place.margin ?? 0) + this.step;
    return { margin, depth: place.depth + 1, inFlow, inMapping };
  }

  private inline<Item>(
    opener: string,
    closer: string,
    items: Item[],
    margin: number,
    write: (item: Item) => void,
  ): void {
    this.word(opener);
    this.afterSpace = true;
    items.forEach((item, at) => {
      if (at > 0) this.write(",");
      if (this.column > WIDTH) this.startLine(margin);
      write(item);
    });
    this.write(closer);
  }

  private pair([key, value]: [unknown, unknown], place: Nesting & { margin: number }): void {
    const text = typeof key === "string" ? key : formatScalar(key, place.inFlow);
    if (/[\n\r\x85\u2028\u2029]/.test(text) || Buffer.byteLength(text) > LONGEST_SIMPLE_KEY) {
      this.blockMark("?");
      this.node(key, place);
      if (!place.inFlow || this.column > WIDTH) this.startLine(place.margin);
      this.blockMark(":");
    } else {
      this.word(formatScalar(key, place.inFlow));
      this.write(":");
    }
    this.node(value, place);
  }

  private bytes(bytes: Uint8Array, margin: number, inFlow: boolean): void {
    const lines =
      Buffer.from(bytes)
        .toString("base64")
        .match(/.{1,76}/g) ?? [];
    this.word("!!binary");
    if (inFlow || lines.length === 0)
      return this.word(doubleQuoted(lines.map((line) => `${line}\n`).join("")));
    this.word("|");
    for (const line of lines) {
      this.startLine(margin);
      this.write(line);
    }
  }

  /** Writes a formatted scalar, going to a new line at a space once past the width. */
  private fold(scalar: string, margin: number): void {
    if (this.column + scalar.length <= WIDTH && !scalar.includes("\n")) return this.word(scalar);
    const quote = /^['"]/.exec(scalar)?.[0] ?? "";
    const parts = scalar.split(/( +|\n+)/);
    this.word(parts[0] ?? "");
    for (let at = 1; at < parts.length; at += 2) {
      const [gap = "", next = ""] = parts.slice(at, at + 2);
      const atStart = at === 1 && parts[0] === quote;
      const atEnd = at === parts.length - 2 && next === quote && gap.length === 1;
      if (gap.startsWith("\n")) {
        // A lone line break reads as a space, so each run of them takes one more.
        this.text += gap;
        this.startLine(margin);
      } else if (this.column > WIDTH && !atStart && !atEnd && (gap.length === 1 || quote === '"')) {
        this.startLine(margin);
        if (gap.length > 1) this.write(`\\${gap.slice(1)}`);
      } else this.write(gap);
      this.write(next);
    }
  }

  private startLine(margin: number): void {
    if (!this.lineIsOpen || this.column > margin || (this.column === margin && !this.afterSpace)) {
      this.text += "\n";
      this.column = 0;
    }
    this.write(" ".repeat(margin - this.column));
    this.afterSpace = this.lineIsOpen = true;
  }

  private blockMark(mark: string): void {
    const wasOpen = this.lineIsOpen;
    this.word(mark);
    this.lineIsOpen = wasOpen;
  }

  private word(text: string): void {
    this.write(this.afterSpace ? text : ` ${text}`);
  }

  private write(text: string): void {
    this.text += text;
    this.column += text.length;
    this.afterSpace = this.lineIsOpen = false;
  }
}

function needsBlock(value: unknown): boolean {
  return Array.isArray(value) || isMapping(value) || value instanceof Map || value instanceof Uint8Array;
}

/** A scalar as it is written before its lines are folded: plain if that is safe, else in quotes. */
function formatScalar(value: unknown, inFlow: boolean): string {
  if (value === null || value === undefined) return "null";
  if (typeof value === "boolean") return String(value);
  if (isNumeric(value)) {
    const digits = reprNumber(value);
    // Without a dot, YAML 1.1 reads 1e+17 as text.
    return NOT_FINITE[digits] ?? digits.replace(/^(-?\d+)e/, "$1.0e");
  }
  if (typeof value !== "string") throw new CommandError(`cannot write ${kindOf(value)} as YAML`);
  if (NEEDS_ESCAPES.test(value)) return doubleQuoted(value);
  // Unquoted, they could be refused as pasted by mistake.
  const hasConfusable = findConfusableAround(value) ?? findConfusable(value, ["space", "invisible", "dash"]);
  const plain =
    !hasConfusable &&
    !NEVER_PLAIN.test(value) &&
    !(inFlow && NOT_PLAIN_IN_FLOW.test(value)) &&
    readsAsText(value);
  return plain ? value : `'${value.replaceAll("'", "''")}'`;
}

function doubleQuoted(text: string): string {
  return `"${text.replace(ESCAPED, yamlEscape)}"`;
}

export function yamlEscape(character: string): string {
  const short = SHORT_ESCAPES.get(character);
  return short ? `\\${short}` : hexEscape(character).replace(/(?<=..).+/, (digits) => digits.toUpperCase());
}
