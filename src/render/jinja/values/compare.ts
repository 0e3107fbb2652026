import { TemplateError } from "../errors.ts";
import { work } from "../limits.ts";
import { asBytes, asText, isCollection, itemsOf, looksNumeric, nearNumberError } from "./convert.ts";
import {
  defined,
  Dict,
  isHashable,
  isTuple,
  kind,
  numeric,
  Tuple,
  Undefined,
  ValueSet,
  wrongType,
} from "./types.ts";
import type { Val } from "./types.ts";

export type CompareOperator = "==" | "!=" | "<" | "<=" | ">" | ">=" | "in" | "not in";

export function compare(operator: CompareOperator, left: Val, right: Val): boolean {
  if (operator === "==") return equals(left, right);
  if (operator === "!=") return !equals(left, right);
  if (operator === "in") return contains(right, left);
  if (operator === "not in") return !contains(right, left);
  const sign = isSetLike(left) && isSetLike(right) ? inclusion(left, right) : order(left, right);
  if (operator === "<") return sign < 0;
  if (operator === ">") return sign > 0;
  return operator === "<=" ? sign <= 0 : sign >= 0;
}

export function equals(a: Val, b: Val): boolean {
  work(typeof a === "string" ? 1 + (a.length >> 8) : 1);
  if (a instanceof Undefined || b instanceof Undefined) return defined(a) === defined(b);
  if (a === b) return true;
  if (typeof a === "string" || typeof b === "string") return false;
  const x = numeric(a);
  const y = numeric(b);
  if (x !== undefined && y !== undefined) return x <= y && x >= y;
  if (a instanceof Dict && b instanceof Dict) {
    return (
      a.size === b.size && a.pairs().every(([key, item]) => b.has(key) && equals(item, b.get(key) ?? null))
    );
  }
  if (isSetLike(a) && isSetLike(b)) return inclusion(a, b) === 0;
  if (a instanceof Uint8Array && b instanceof Uint8Array) return Buffer.compare(a, b) === 0;
  const alike = Array.isArray(a)
    ? Array.isArray(b)
    : a instanceof Tuple && b instanceof Tuple && a.kind === b.kind;
  if (!alike) return false;
  const [left, right] = [itemsOf(a), itemsOf(b)];
  return left.length === right.length && left.every((item, at) => equals(item, right[at] ?? null));
}

/** Negative, zero or positive; NaN when either is. Values that Python cannot order are an error. */
export function order(a: Val, b: Val): number {
  work();
  if (typeof a === "string" && typeof b === "string") return a < b ? -1 : a > b ? 1 : 0;
  const x = numeric(a);
  const y = numeric(b);
  if (x !== undefined && y !== undefined) return x < y ? -1 : x > y ? 1 : x >= y ? 0 : NaN;
  if ((Array.isArray(a) && Array.isArray(b)) || (isTuple(a) && isTuple(b))) {
    const left = itemsOf(a);
    const right = itemsOf(b);
    for (let at = 0; at < left.length && at < right.length; at++) {
      const first = left[at] ?? null;
      const second = right[at] ?? null;
      if (!equals(first, second)) return order(first, second);
    }
    return left.length - right.length;
  }
  if (a instanceof Uint8Array && b instanceof Uint8Array) return Buffer.compare(a, b);
  if ((x !== undefined && looksNumeric(b)) || (y !== undefined && looksNumeric(a))) throw nearNumberError();
  throw new TemplateError(`${kind(defined(a))} and ${kind(defined(b))} cannot be put in order`);
}

export function contains(container: Val, item: Val): boolean {
  if (container instanceof Dict) return container.has(item);
  const known = container instanceof Tuple ? container.includes?.(item) : undefined;
  if (known !== undefined) return known;
  if (container instanceof ValueSet) return container.members.has(item);
  if (container instanceof Uint8Array) return asBytes(container).includes(asBytes(item));
  if (typeof container === "string") {
    work(container.length >> 6);
    return container.includes(asText(item));
  }
  if (!isCollection(container)) throw wrongType("text or a collection after 'in'", container);
  const items = itemsOf(container);
  if (typeof item !== "string" && typeof item !== "number") return items.some((other) => equals(other, item));
  if (items.includes(item)) return true;
  return items.some((other) => typeof other !== typeof item && equals(other, item));
}

/** A stable sort, in which reversing keeps equal items in their order, as in Python. */
export function sortBy<T>(items: readonly T[], key: (item: T, at: number) => Val, reverse = false): T[] {
  return items
    .map((item, at) => ({ item, key: key(item, at) }))
    .sort((a, b) => (reverse ? order(b.key, a.key) : order(a.key, b.key)))
    .map(({ item }) => item);
}

/** A membership test that takes constant time for scalars, and accepts lists and dicts too. */
export class ItemSet {
  private readonly hashed = new Dict();
  private readonly others: Val[] = [];

  constructor(items: readonly Val[] = []) {
    for (const item of items) this.add(item);
  }

  has(item: Val): boolean {
    return isHashable(item) ? this.hashed.has(item) : contains(this.others, defined(item));
  }

  /** Returns whether the item is new. */
  add(item: Val): boolean {
    if (this.has(item)) return false;
    if (isHashable(item)) this.hashed.set(item, null);
    else this.others.push(item);
    return true;
  }
}

export function isSetLike(value: Val): boolean {
  if (value instanceof ValueSet) return true;
  return value instanceof Tuple && (value.kind === "dict_keys" || value.kind === "dict_items");
}

export function isSubset(a: Val, b: Val): boolean {
  const others = new ItemSet(itemsOf(b));
  return itemsOf(a).every((item) => others.has(item));
}

function inclusion(a: Val, b: Val): number {
  const [within, around] = [isSubset(a, b), isSubset(b, a)];
  return within ? (around ? 0 : -1) : around ? 1 : NaN;
}
