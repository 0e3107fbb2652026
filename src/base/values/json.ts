import { CommandError, SourceError } from "../errors.ts";
import { compareText, sortedByKey } from "./key-order.ts";
import { checkDepth, isNumeric, pairsOf, repr, reprNumber } from "./repr.ts";
import { integer, kindOf, mapping, MAX_DEPTH } from "./value.ts";
import type { Value } from "./value.ts";

export interface JsonOptions {
  /** Writes NaN and the infinities as text, since JSON has no such numbers. */
  strict?: boolean;
  /** Spaces a level. Left out, the text is one line. */
  indent?: number | null;
  sortKeys?: boolean;
  /** Escape all but ASCII. Off by default, as in Salt. */
  ascii?: boolean;
}

const NOT_FINITE: Record<string, string> = { nan: "NaN", inf: "Infinity", "-inf": "-Infinity" };
const NEEDS_ESCAPE = /[^ !#-[\]-\ud7ff]/;

/** JSON as Python's `json.dumps` lays it out. Bytes become text, or their repr when they are not UTF-8. */
export function dumpJson(value: unknown, options: JsonOptions = {}): string {
  const text = dump(value, options, 0);
  if (!options.ascii) return text;
  return text.replace(/[\x7f-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function dump(value: unknown, options: JsonOptions, depth: number): string {
  if (typeof value === "string") return quote(value);
  if (value === null || value === undefined) return "null";
  if (typeof value === "boolean" || Number.isSafeInteger(value)) return String(value);
  if (isNumeric(value)) {
    const digits = reprNumber(value);
    const word = NOT_FINITE[digits];
    return word === undefined ? digits : options.strict ? `"${word}"` : word;
  }
  if (value instanceof Uint8Array) return quote(textOfBytes(value));
  checkDepth(depth);
  if (Array.isArray(value)) {
    const items = value.map((item) => dump(item, options, depth + 1));
    return `[${layOut(items, options, depth)}]`;
  }
  const pairs = pairsOf(value);
  if (!pairs) throw new CommandError(`cannot write ${kindOf(value)} as JSON`);
  const name = (key: unknown): string => (typeof key === "string" ? key : dump(key, {}, depth + 1));
  const ordered = options.sortKeys
    ? (sortedByKey(pairs) ?? pairs.toSorted(([a], [b]) => compareText(name(a), name(b))))
    : pairs;
  const members = ordered.map((pair) => `${quote(name(pair[0]))}: ${dump(pair[1], options, depth + 1)}`);
  return `{${layOut(members, options, depth)}}`;
}

/** Looking is much quicker than the call, and most text needs no escape. */
function quote(text: string): string {
  return NEEDS_ESCAPE.test(text) ? JSON.stringify(text) : `"${text}"`;
}

function layOut(items: string[], { indent }: JsonOptions, depth: number): string {
  if (indent === undefined || indent === null || items.length === 0) return items.join(", ");
  const step = " ".repeat(Math.max(indent, 0));
  const margin = `\n${step.repeat(depth)}`;
  return margin + step + items.join(`,${margin}${step}`) + margin;
}

/** The text that the bytes spell, or their repr if they are not UTF-8. */
export function textOfBytes(bytes: Uint8Array): string {
  const text = Buffer.from(bytes).toString();
  return Buffer.from(text).equals(bytes) ? text : repr(bytes);
}

/** Reads JSON as Python does (`NaN` too), keeping the order of keys and every digit of an integer. */
export function loadJson(text: string, file: string): Value {
  return new JsonReader(text, file).document();
}

const NUMBER = /-?(?:0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?/y;
/** A longer slice would keep the whole document in memory. */
const COPIED_LENGTH = 12;
const EXACT_DIGITS = 15;
const [SPACE, QUOTE, BACKSLASH] = [32, 34, 92];
const WORDS = Object.entries({ true: true, false: false, null: null, NaN, Infinity, "-Infinity": -Infinity });

class JsonReader {
  private at = 0;

  constructor(
    private readonly text: string,
    private readonly file: string,
  ) {}

  document(): Value {
    const value = this.value(0);
    if (this.peek() !== undefined) this.fail("there is more text after the value");
    return value;
  }

  private value(depth: number): Value {
    if (depth > MAX_DEPTH) this.fail(`it is nested deeper than ${MAX_DEPTH} levels`);
    const first = this.peek();
    if (first === '"') return this.string();
    if (first === "[") return this.items("]", () => this.value(depth + 1));
    if (first === "{") return mapping(this.items("}", () => [this.key(), this.value(depth + 1)] as const));
    NUMBER.lastIndex = this.at;
    const number = NUMBER.exec(this.text);
    if (number) {
      const [digits, fraction, exponent] = number;
      this.at += digits.length;
      if (fraction || exponent) return Number(digits);
      // The sum makes 0 of -0.
      return digits.length <= EXACT_DIGITS ? Number(digits) + 0 : integer(BigInt(digits));
    }
    const [word, value] =
      WORDS.find(([name]) => this.text.startsWith(name, this.at)) ??
      this.fail("a value is needed here (text goes in double quotes)");
    this.at += word.length;
    return value;
  }

  private items<Item>(closer: string, read: () => Item): Item[] {
    const items: Item[] = [];
    this.at++;
    if (this.take(closer)) return items;
    do items.push(read());
    while (this.take(","));
    if (!this.take(closer)) this.fail(`a comma or ${closer} is needed here`);
    return items;
  }

  private key(): string {
    if (this.peek() !== '"') this.fail("a key in double quotes is needed here");
    const key = this.string();
    if (!this.take(":")) this.fail("a colon is needed after the key");
    return key;
  }

  private string(): string {
    const { text, at } = this;
    let [end, isPlain] = [at + 1, true];
    for (let code; end < text.length && (code = text.charCodeAt(end)) !== QUOTE; end++) {
      if (code === BACKSLASH) end++;
      if (code === BACKSLASH || code < SPACE) isPlain = false;
    }
    try {
      const isShort = isPlain && end < text.length && end - at - 1 <= COPIED_LENGTH;
      const value = isShort ? text.slice(at + 1, end) : (JSON.parse(text.slice(at, end + 1)) as string);
      this.at = end + 1;
      return value;
    } catch {
      this.fail("a string is not closed, or holds a bad escape or a control character");
    }
  }

  private take(mark: string): boolean {
    if (this.peek() !== mark) return false;
    this.at++;
    return true;
  }

  private peek(): string | undefined {
    for (; ; this.at++) {
      const next = this.text[this.at];
      if (next !== " " && next !== "\n" && next !== "\t" && next !== "\r") return next;
    }
  }

  private fail(reason: string): never {
    const line = this.text.slice(0, this.at).split("\n").length;
    throw new SourceError(`this is not valid JSON: ${reason}`, this.file, line);
  }
}
