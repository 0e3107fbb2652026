import type { Awaitable } from "../base/async/awaitable.ts";
import { findConfusable, findConfusableAround } from "../base/confusables.ts";
import { ArgumentError, errorOf } from "../base/errors.ts";
import type { SourceError } from "../base/errors.ts";
import type { Value } from "../base/values/value.ts";
import { readPlainScalar } from "./yaml/scalar.ts";

/** `name=text` as a keyword; undefined for a positional argument, such as `a==b` or `9=x`. */
export function splitKeyword(word: string): [name: string, text: string] | undefined {
  const name = /^[\p{L}\p{Nl}\p{No}_][\p{L}\p{N}_.-]*(?==(?!=))/u.exec(word)?.[0];
  return name === undefined ? undefined : [name, word.slice(name.length + 1)];
}

/** Refuses a word of the command line that a pasted character has made something else than it looks. */
export function refuseConfusables(text: string, name: string | undefined): Awaitable<void> {
  if (/[^\0-\x7f]/.test(text)) return checkBeyondAscii(text, name);
}

async function checkBeyondAscii(text: string, name: string | undefined): Promise<void> {
  // No shell splits words at a no-break space, so a `test=True` after one would be a part of this word.
  const beforeOption = /[^\0-\x7f](?=[a-z_]+=|--?[a-z])/g;
  const reason =
    (text.includes("\n") ? undefined : findConfusableAround(text)?.reason) ??
    findConfusable(text.match(beforeOption)?.join("") ?? "", ["space"])?.reason ??
    findConfusable(/^[^\0-\x7f](?=-?[\w.])/.exec(text)?.[0] ?? "", ["dash"])?.reason ??
    (/^[[{]/.test(text) ? await confusableInCollection(text) : undefined);
  if (reason) throw new ArgumentError(`in ${name ? `'${name}'` : "an argument"}, ${reason}`);
}

async function confusableInCollection(text: string): Promise<string | undefined> {
  if (/^\{[{%#]/.test(text)) return undefined;
  const { loadYaml } = await import("./yaml/load.ts");
  const error = errorOf(() => loadYaml(text, "argument")) as SourceError | undefined;
  return error?.reason.includes("(U+") ? error.reason : undefined;
}

/** What a word typed on the command line means. Whatever does not read cleanly stays exactly as typed. */
export function readArgument(text: string): Awaitable<Value> {
  if (text === "None") return null;
  if (/[\0-\x1f\x7f-\x9f\u2028\u2029]/.test(text)) return text;
  if (text.startsWith("[") || text.startsWith("{")) return readCollection(text);
  const bare = trimSpaces(text);
  if (!text.includes("#"))
    return /^(?:['"]|!!)/.test(bare) ? readQuoted(text) : (readPlain(bare) ?? [text])[0];
  // A comment may follow a number or a boolean. In anything else the # is part of the text.
  const value = readPlain(trimSpaces(bare.split(" #", 1)[0] ?? ""))?.[0] ?? text;
  return typeof value === "string" ? text : value;
}

/** Boxed, because null is a value. Undefined if YAML would see anything but one plain scalar. */
function readPlain(bare: string): [Value] | undefined {
  if (/^(?:$|[,[\]{}#&*!|>'"%@`]|(?:[-?]|---|\.\.\.)(?: |$))|:(?: |$)/.test(bare)) return undefined;
  if (bare.includes("_") && /^[\d_]+$/.test(bare)) return undefined;
  const value = readPlainScalar(bare);
  // Salt delivers an integer past 64 bits, a job id for one, as its digits.
  return typeof value === "bigint" && (value >= 2n ** 64n || value < -(2n ** 63n)) ? undefined : [value];
}

async function readQuoted(text: string): Promise<Value> {
  if (/^(?:'[^']*'|"[^"\\]*")$/.test(text)) return text.slice(1, -1);
  const value = await readYaml(text);
  return typeof value === "object" && value !== null ? text : value;
}

async function readCollection(text: string): Promise<Value> {
  // In `{secret: a} #b}` the real end is in a comment. If the text still parses with a word added, it ends in one.
  const mayHideEnd = text.includes("#") && /[}\]]/.test(text.slice(text.indexOf("#")));
  return mayHideEnd && typeof (await readYaml(`${text} x`)) !== "string" ? text : readYaml(text);
}

async function readYaml(text: string): Promise<Value> {
  // The parser costs a proxy megabytes, and most arguments never need it.
  const { loadYaml } = await import("./yaml/load.ts");
  try {
    return loadYaml(text, "argument");
  } catch (error) {
    // By name, because a loader that mixes require() and import() holds two copies of the class.
    if (error instanceof Error && error.name === "SourceError") return text;
    throw error;
  }
}

function trimSpaces(text: string): string {
  let end = text.length;
  while (text[end - 1] === " ") end--;
  return text.slice(0, end).replace(/^ +/, "");
}
