/** What pillar, grains, arguments and returns are made of. A `bigint` appears only past 2^53. */
export type Value = Scalar | Uint8Array | Value[] | Mapping;
export type Scalar = null | boolean | number | bigint | string;

/** Reads like a plain object. Build one with `mapping()` and walk it with `entries()` to keep order and key types. */
export interface Mapping {
  [key: string]: Value;
}

export const MAX_DEPTH = 200;

/** A live view (a dunder) answers this key with the mapping it shows at that moment. */
export const CURRENT = Symbol("current");

const typedEntries = new WeakMap<object, Map<Scalar, Value>>();

export function isMapping(value: unknown): value is Mapping {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** A plain object, unless JavaScript would reorder or retype its keys. A later duplicate replaces the value. */
export function mapping(pairs: Iterable<readonly [Scalar, Value]>): Mapping {
  return buildMapping((add) => {
    for (const pair of pairs) add(pair[1], pair[0]);
  });
}

/** The pairs in their written order, with integer and boolean keys as such. */
export function entries(source: Readonly<Mapping>): [Scalar, Value][] {
  const actual = current(source);
  const typed = typedEntries.get(actual);
  // Several times as fast as Object.entries.
  return typed ? [...typed] : Object.keys(actual).map((key) => [key, actual[key] as Value]);
}

/** Calls `visit` for each pair, in the order of `entries`. It makes no list of them, which matters on large data. */
export function eachEntry(source: Readonly<Mapping>, visit: (value: Value, key: Scalar) => void): void {
  const actual = current(source);
  const typed = typedEntries.get(actual);
  if (typed) typed.forEach(visit);
  else for (const key of Object.keys(actual)) visit(actual[key] as Value, key);
}

/** Builds a mapping of the pairs that `fill` adds. */
export function buildMapping(fill: (add: (value: Value, key: Scalar) => void) => void): Mapping {
  const plain: Mapping = {};
  let typed: Map<Scalar, Value> | undefined;
  fill((value, key) => {
    if (!typed && (typeof key !== "string" || isArrayIndex(key))) typed = new Map(entries(plain));
    typed?.set(key, value);
    if (key === "__proto__") {
      Object.defineProperty(plain, key, { value, enumerable: true, writable: true, configurable: true });
    } else plain[String(key)] = value;
  });
  return typed ? ordered(plain, typed) : plain;
}

/** One key's value, never an inherited property. `10` and `"10"` find each other unless both exist. */
export function own(source: Readonly<Mapping>, key: Scalar): Value | undefined {
  const actual = current(source);
  const typed = typedEntries.get(actual);
  if (typed?.has(key)) return typed.get(key);
  const name = String(key);
  return Object.hasOwn(actual, name) ? actual[name] : undefined;
}

export function integer(exact: bigint): number | bigint {
  const rounded = Number(exact);
  return Number.isSafeInteger(rounded) ? rounded : exact;
}

/** Freezes in place. A frozen part is taken as frozen throughout, so shared data is walked once. */
export function freeze<T extends Value>(value: T): T {
  if (typeof value !== "object" || value === null || value instanceof Uint8Array) return value;
  if (Object.isFrozen(value)) return value;
  if (Array.isArray(value)) value.forEach(freeze);
  else eachEntry(value, freeze);
  return Object.freeze(value) as T;
}

/** Compares content. The order of a mapping's keys counts only with `ordered`. */
export function equal(a: Value | undefined, b: Value | undefined, ordered = false): boolean {
  if (a === b || Object.is(a, b)) return true;
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => equal(item, b[index], ordered));
  }
  if (a instanceof Uint8Array && b instanceof Uint8Array) return Buffer.compare(a, b) === 0;
  if (!isMapping(a) || !isMapping(b)) return false;
  const [left, right] = [entries(a), entries(b)];
  if (left.length !== right.length) return false;
  if (ordered) return equal(left, right, true);
  const others = new Map(right);
  return left.every(([key, item]) => equal(item, others.get(key)));
}

/** How a message names a value's type without showing the value, which may be a secret. */
export function kindOf(value: unknown): string {
  if (value === null || value === undefined) return "nothing";
  if (Array.isArray(value)) return "a list";
  if (value instanceof Uint8Array) return "bytes";
  if (isMapping(value)) return "a mapping";
  if (typeof value === "object") return `a JavaScript ${value.constructor?.name ?? "object"}`;
  if (typeof value === "string") return "text";
  if (typeof value === "boolean") return "a boolean";
  return typeof value === "number" || typeof value === "bigint" ? "a number" : `a JavaScript ${typeof value}`;
}

/** The mapping itself, or the one that a live view shows now. */
export function current(source: Readonly<Mapping>): Readonly<Mapping> {
  return (source as { [CURRENT]?: Mapping })[CURRENT] ?? source;
}

function isArrayIndex(key: string): boolean {
  const first = key.charCodeAt(0);
  return first >= 48 && first <= 57 && /^(0|[1-9]\d*)$/.test(key);
}

function ordered(target: Mapping, typed: Map<Scalar, Value>): Mapping {
  const keysNamed = (name: string): Scalar[] =>
    Object.hasOwn(target, name) ? [...typed.keys()].filter((key) => String(key) === name) : [];
  const view = new Proxy(target, {
    ownKeys: () => [...new Set([...typed.keys()].map(String))],
    defineProperty(_, name, descriptor) {
      if (typeof name !== "string") return false;
      const key = "value" in descriptor ? (typed.has(name) ? name : (keysNamed(name)[0] ?? name)) : undefined;
      if (!Reflect.defineProperty(target, name, descriptor)) return false;
      if (key !== undefined) typed.set(key, descriptor.value as Value);
      return true;
    },
    deleteProperty(_, name) {
      const keys = typeof name === "string" ? keysNamed(name) : [];
      if (!Reflect.deleteProperty(target, name)) return false;
      for (const key of keys) typed.delete(key);
      return true;
    },
  });
  typedEntries.set(view, typed);
  return view;
}
