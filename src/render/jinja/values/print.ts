import { isNumeric, repr as reprValue, reprNumber } from "../../../base/values/repr.ts";
import { TemplateError } from "../errors.ts";
import { checkLength, work } from "../limits.ts";
import { checkDepth, itemsOf } from "./convert.ts";
import { defined, Dict, kind, TemplateObject, Tuple, Undefined, ValueSet } from "./types.ts";
import type { Val } from "./types.ts";

/** Python's `str()`. */
export function str(value: Val): string {
  if (typeof value === "string") return value;
  if (typeof value === "number") return reprNumber(value);
  if (value instanceof Undefined) return str(defined(value));
  return value instanceof TemplateObject && value.print ? value.print() : repr(value);
}

/** Python's `repr()`, except that what Python would show as an address in memory is an error. */
export function repr(value: Val, depth = 0): string {
  if (isNumeric(value)) return reprNumber(value);
  if (typeof value !== "object" || value === null || value instanceof Uint8Array) return reprValue(value);
  if (value instanceof Undefined) return repr(defined(value));
  if (value instanceof TemplateObject) {
    const hint = value.invoke ? "; call it, or write x['items'] for a key that is named like a method" : "";
    throw new TemplateError(`${kind(value)} cannot be printed${hint}`);
  }
  checkDepth(depth);
  const inner = (item: Val): string => repr(item, depth + 1);
  if (value instanceof Dict)
    return `{${listed(value.pairs(), ([key, item]) => `${inner(key)}: ${inner(item)}`)}}`;
  if (value instanceof Tuple && value.kind === "range") {
    const bounds = [...(value.fields?.values() ?? [])];
    return `range(${listed(bounds[2] === 1 ? bounds.slice(0, 2) : bounds, inner)})`;
  }
  const body = listed(itemsOf(value), inner);
  if (value instanceof ValueSet) return body ? `{${body}}` : "set()";
  if (!(value instanceof Tuple)) return `[${body}]`;
  if (value.kind !== "tuple") return `${value.kind}([${body}])`;
  return value.items.length === 1 ? `(${body},)` : `(${body})`;
}

function listed<T>(items: readonly T[], show: (item: T) => string): string {
  let text = "";
  for (const item of items) {
    const part = show(item);
    text += text ? `, ${part}` : part;
    checkLength(text.length);
    work();
  }
  return text;
}
