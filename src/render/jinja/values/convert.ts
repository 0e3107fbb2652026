// Reads a value as a number, text, items or plain data, as Python would, or says why it cannot.
import { isNearNumber } from "../../../base/values/near-number.ts";
import { WholeFloat } from "../../../base/values/repr.ts";
import { mapping, MAX_DEPTH } from "../../../base/values/value.ts";
import type { Scalar, Value } from "../../../base/values/value.ts";
import { FinalError, TemplateError } from "../errors.ts";
import { checkCount, checkLength, work } from "../limits.ts";
import {
  defined,
  Dict,
  isInteger,
  numeric,
  TemplateObject,
  Tuple,
  Undefined,
  ValueSet,
  wrongType,
} from "./types.ts";
import type { Val } from "./types.ts";

export function nearNumberError(): TemplateError {
  return new FinalError(
    "text that looks like a number is used as one: values such as 0042, 17.10, 0x2102 and 65000:10 " +
      "stay text, so convert it with |int or |float",
  );
}

export function looksNumeric(value: Val): boolean {
  return typeof value === "string" && isNearNumber(value);
}

export function asNumber(value: Val): number | bigint {
  const found = numeric(value);
  if (found === undefined) throw looksNumeric(value) ? nearNumberError() : wrongType("a number", value);
  return found;
}

export function asInteger(value: Val): number {
  if (isInteger(value) || typeof value === "boolean") return Number(value);
  throw looksNumeric(value) ? nearNumberError() : wrongType("an integer", value);
}

export function asText(value: Val): string {
  if (typeof value !== "string") throw wrongType("text", value);
  return value;
}

export function asDict(value: Val): Dict {
  if (!(value instanceof Dict)) throw wrongType("a dict", value);
  return value;
}

export function asBytes(value: Val): Buffer {
  if (typeof value === "string") return Buffer.from(value);
  if (value instanceof Uint8Array) return Buffer.from(value);
  throw wrongType("text or bytes", value);
}

export function truthy(value: Val): boolean {
  if (typeof value !== "object") return Boolean(value) || Number.isNaN(value);
  if (value === null) return false;
  if (value instanceof WholeFloat) return value.value !== 0;
  if (value instanceof Undefined) return truthy(defined(value));
  return value instanceof TemplateObject || lengthOf(value) > 0;
}

/** Text in a form whose indexes count characters, as Python's do. */
export function characters(text: string): string | string[] {
  work(text.length >> 6);
  return /[\ud800-\udfff]/.test(text) ? [...text] : text;
}

export function lengthOf(value: Val): number {
  if (typeof value === "string") return characters(value).length;
  if (value instanceof Dict) return value.size;
  if (value instanceof ValueSet) return value.members.size;
  if (Array.isArray(value) || value instanceof Uint8Array || value instanceof Tuple) return value.length;
  throw wrongType("text or a collection", value);
}

/** Whether it holds items. Text does not count. */
export function isCollection(value: Val): boolean {
  return Array.isArray(value) || value instanceof Tuple || value instanceof Dict || value instanceof ValueSet;
}

/** What a loop over the value would see. For a list it is the list itself. */
export function itemsOf(value: Val): readonly Val[] {
  if (Array.isArray(value) || value instanceof Tuple) {
    const items = Array.isArray(value) ? value : value.items;
    work(items.length >> 2);
    return items;
  }
  if (value instanceof Dict) return value.keys();
  if (value instanceof ValueSet) return setOrder(value.members.keys());
  if (value instanceof Undefined) return itemsOf(defined(value));
  if (typeof value !== "string" && !(value instanceof Uint8Array)) {
    throw wrongType("something to loop over", value);
  }
  checkCount(value.length);
  work(value.length);
  return [...value];
}

/** Python's order is arbitrary, but small integers come out ascending and templates rely on that. */
function setOrder(items: Val[]): Val[] {
  return items.every((item) => typeof item === "number") ? items.sort((a, b) => a - b) : items;
}

export function indexable(target: Val): string | readonly Val[] | Uint8Array | undefined {
  if (typeof target === "string") return characters(target);
  if (target instanceof Tuple) return target.kind.startsWith("dict") ? undefined : target.items;
  return Array.isArray(target) || target instanceof Uint8Array ? target : undefined;
}

export function getSlice(target: Val, start: Val, stop: Val, stride: Val): Val {
  const items = indexable(target);
  if (items === undefined) throw wrongType("text or a list to slice", target);
  const step = stride === null ? 1 : asInteger(stride);
  if (step === 0) throw new TemplateError("the step of a slice cannot be zero");
  const [lowest, highest] = step > 0 ? [0, items.length] : [-1, items.length - 1];
  const clamp = (bound: Val, usual: number): number => {
    if (bound === null) return usual;
    const at = asInteger(bound);
    return Math.max(lowest, Math.min(highest, at < 0 ? at + items.length : at));
  };
  const [from, to] = [clamp(start, step > 0 ? lowest : highest), clamp(stop, step > 0 ? highest : lowest)];
  if (typeof items === "string" && step === 1) return items.slice(from, to);
  const picked: Val[] = [];
  for (let at = from; step > 0 ? at < to : at > to; at += step) picked.push(items[at] ?? null);
  if (typeof target === "string") return sized((picked as string[]).join(""));
  if (target instanceof Uint8Array) return sized(Buffer.from(picked as number[]));
  return target instanceof Tuple && target.kind === "tuple" ? new Tuple(itemsOf(picked)) : sized(picked);
}

/** Passes on a value that an operation built, unless it is too large. */
export function sized<T extends Val>(value: T): T {
  if (typeof value === "string" || value instanceof Uint8Array) {
    checkLength(value.length);
    work(value.length >> 6);
  } else if (Array.isArray(value) || value instanceof Tuple) {
    checkCount(lengthOf(value));
    if (Array.isArray(value) || value.kind === "tuple") work(lengthOf(value) >> 2);
  }
  return value;
}

/** A deep copy as plain data. Only the dumpers, which print them as `2.0`, may ask to keep whole floats. */
export function toPlain(root: Val, keepFloats = false): Value {
  // A value that holds one part many times is small here and huge once it is written out.
  let [count, length] = [0, 0];
  const copy = (value: Val, depth: number): Value => {
    checkCount(++count / 4);
    work();
    if (typeof value === "string" || value instanceof Uint8Array) checkLength((length += value.length));
    if (typeof value !== "object" || value === null) return value;
    if (value instanceof WholeFloat) return keepFloats ? (value as unknown as Value) : value.value;
    if (value instanceof Uint8Array) return Buffer.from(value);
    if (value instanceof Undefined) return copy(defined(value), depth);
    if (value instanceof TemplateObject) throw wrongType("plain data", value);
    checkDepth(depth);
    if (!(value instanceof Dict)) return itemsOf(value).map((item) => copy(item, depth + 1));
    return mapping(value.pairs().map(([key, item]) => [plainKey(key), copy(item, depth + 1)]));
  };
  return copy(root, 0);
}

export function checkDepth(depth: number): void {
  if (depth > MAX_DEPTH)
    throw new TemplateError(`a value holds itself, or is nested deeper than ${MAX_DEPTH} levels`);
}

function plainKey(key: Val): Scalar {
  if (key instanceof WholeFloat) return key.value;
  if (typeof key === "object" && key !== null) throw wrongType("text or a number as a key", key);
  return key;
}
