import { isNearNumber, nearNumberValue } from "../../base/values/near-number.ts";
import { integer } from "../../base/values/value.ts";
import type { Scalar, Value } from "../../base/values/value.ts";

const SPELLINGS: [Scalar, string[]][] = [
  [null, ["", "~", "null", "Null", "NULL"]],
  [true, ["true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON"]],
  [false, ["false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF"]],
  [Infinity, [".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF"]],
  [-Infinity, ["-.inf", "-.Inf", "-.INF"]],
  [NaN, [".nan", ".NaN", ".NAN"]],
];
const WORDS = new Map(SPELLINGS.flatMap(([value, words]) => words.map((word) => [word, value] as const)));

const SMALL_INTEGER = /^[1-9]\d{0,14}$/;
const INTEGER = /^(-?)(0|[1-9][\d_]*|0b_*[01][01_]*)$/;
const FLOAT = /^(?:[-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?$/;
const DIGITLESS_INTEGER = /^[-+]?0[bx]?_+$/;
const TIMESTAMP =
  /^\d{4}-(?:\d\d-\d\d|\d\d?-\d\d?(?:[Tt]|[ \t]+)\d\d?:\d\d:\d\d(?:\.\d*)?(?:[ \t]*(?:Z|[-+]\d\d?(?::\d\d)?))?)$/;

/** What an unquoted scalar means: YAML 1.1 as Salt reads it, except that near-numbers stay text. */
export function readPlainScalar(text: string): Scalar {
  if (text.length <= 5) {
    const word = WORDS.get(text);
    if (word !== undefined) return word;
  }
  if (text.charCodeAt(0) > 57) return text;
  if (SMALL_INTEGER.test(text)) return Number(text);
  if (text[0] === "+") return text;
  const [, sign, digits] = INTEGER.exec(text) ?? [];
  if (digits) return integer(BigInt(digits.replaceAll("_", "")) * (sign === "-" ? -1n : 1n));
  return FLOAT.test(text) && !isNearNumber(text) ? Number(text.replaceAll("_", "")) : text;
}

/** Whether Brine, Salt and PyYAML itself all take these characters, unquoted, as text. */
export function readsAsText(text: string): boolean {
  if (text === "=" || text === "<<" || typeof readPlainScalar(text) !== "string") return false;
  return !isNearNumber(text) && !TIMESTAMP.test(text) && !DIGITLESS_INTEGER.test(text);
}

/** Each gives undefined for text that does not fit its tag. */
export const SCALAR_TAGS = new Map<string, (text: string) => Value | undefined>([
  ["str", (text) => text],
  ["python/unicode", (text) => text],
  ["timestamp", (text) => text],
  ["null", () => null],
  ["bool", readBoolean],
  ["int", readInteger],
  ["float", readFloat],
  [
    "binary",
    (text) => (/^[A-Za-z\d+/]*=*$/.test(text.replace(/\s/g, "")) ? Buffer.from(text, "base64") : undefined),
  ],
]);

export const STANDARD_PREFIX = "tag:yaml.org,2002:";

/** `int` for `!!int`; undefined for a tag that is not one of YAML's own. */
export function standardTag(tag: string): string | undefined {
  return tag.startsWith(STANDARD_PREFIX) ? tag.slice(STANDARD_PREFIX.length) : undefined;
}

function readBoolean(text: string): boolean | undefined {
  const value = readPlainScalar(text.toLowerCase());
  return typeof value === "boolean" ? value : undefined;
}

function readInteger(text: string): number | bigint | undefined {
  return text.includes(".") ? undefined : readNumber(text.trim().replace(/^([-+]?)0+(?=\d)/, "$1"));
}

function readFloat(text: string): number | undefined {
  const digits = text.trim().replaceAll("_", "").toLowerCase();
  if (/^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/.test(digits)) return Number(digits);
  const value = readNumber(digits);
  return value === undefined ? undefined : Number(value);
}

function readNumber(text: string): number | bigint | undefined {
  const value = nearNumberValue(text) ?? readPlainScalar(text);
  return typeof value === "number" || typeof value === "bigint" ? value : undefined;
}
