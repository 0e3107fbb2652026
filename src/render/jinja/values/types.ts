// The values that a template can hold.
import { isFailedGetter } from "../../../base/failure.ts";
import { WholeFloat } from "../../../base/values/repr.ts";
import { current, entries } from "../../../base/values/value.ts";
import type { Mapping, Value } from "../../../base/values/value.ts";
import type { Awaitable } from "../../../base/async/awaitable.ts";
import { FinalError, TemplateError } from "../errors.ts";
import { checkCount, checkLength, joinText, work } from "../limits.ts";

/**
 * All that a template can hold. None of these exposes a JavaScript property: attributes come from tables.
 * A `number` is an integer when it is a safe one, and otherwise a float.
 */
export type Val =
  | null
  | boolean
  | number
  | bigint
  | string
  | WholeFloat
  | Uint8Array
  | Val[]
  | Tuple
  | Dict
  | ValueSet
  | Undefined
  | TemplateObject;

export type KeywordArgs = ReadonlyMap<string, Val>;
export const NO_KEYWORDS: KeywordArgs = new Map();

/** A sequence that cannot change: a tuple, a range, or a view of a dict. */
export class Tuple {
  constructor(
    private readonly stored: readonly Val[],
    readonly kind: "tuple" | "range" | "dict_keys" | "dict_values" | "dict_items" = "tuple",
    /** Attributes, such as a group's `grouper` or a range's `start`. */
    readonly fields?: KeywordArgs,
  ) {}

  get items(): readonly Val[] {
    return this.stored;
  }

  get length(): number {
    return this.stored.length;
  }

  /** Where that can be told without a walk. */
  includes?(item: Val): boolean | undefined;
}

/** Copies nothing until it is walked, so `key in dict.keys()` takes constant time. */
export class DictView extends Tuple {
  constructor(
    readonly dict: Dict,
    kind: "dict_keys" | "dict_values" | "dict_items",
  ) {
    super([], kind);
  }

  override get items(): readonly Val[] {
    if (this.kind === "dict_items") return this.dict.tuples();
    return this.kind === "dict_keys" ? this.dict.keys() : this.dict.pairs().map(([, value]) => value);
  }

  override get length(): number {
    return this.dict.size;
  }

  override includes(item: Val): boolean | undefined {
    return this.kind === "dict_keys" ? this.dict.has(item) : undefined;
  }
}

export class ValueSet {
  readonly members = new Dict();

  constructor(items: Iterable<Val> = []) {
    for (const item of items) this.members.set(item, null);
  }
}

export class Undefined {
  /** With no reason, it is the result of an `if` that has no `else`, which reads as empty. */
  constructor(readonly reason?: string) {}
}

/** What a failed call returned, if it has no status to test. Not even `default` or a test may use it. */
export class FailedOutput extends Undefined {}

/** Anything that is not data: a macro, a namespace, the loop, an imported template. */
export class TemplateObject {
  // Only declared: defining fields is slow in a class with many subclasses, and each method call makes one of these.
  declare readonly kind: string;
  declare private readonly read?: (name: string) => Val | undefined;
  /** Whether calling it returns what a part of the template wrote. */
  declare writes?: boolean;

  constructor(kind: string, read?: (name: string) => Val | undefined) {
    this.kind = kind;
    this.read = read;
  }

  attribute(name: string): Awaitable<Val | undefined> {
    return this.read?.(name);
  }

  invoke?(args: readonly Val[], keywords: KeywordArgs): Awaitable<Val>;
  print?(): string;
}

export class Callable extends TemplateObject {
  constructor(
    override readonly invoke: (args: readonly Val[], keywords: KeywordArgs) => Awaitable<Val>,
    read?: (name: string) => Val | undefined,
  ) {
    super("a function", read);
  }
}

export function defined(value: Val): Val {
  if (!(value instanceof Undefined)) return value;
  if (value.reason === undefined) return "";
  throw new FinalError(value.reason);
}

/** Names a type for a message. The value itself may be a secret. */
export function kind(value: Val): string {
  if (value === null) return "None";
  if (typeof value === "string") return "text";
  if (typeof value === "boolean") return "a boolean";
  if (isInteger(value)) return "an integer";
  if (isFloat(value)) return "a float";
  if (Array.isArray(value)) return "a list";
  if (value instanceof Dict) return "a dict";
  if (value instanceof Tuple) return `a ${value.kind}`;
  if (value instanceof ValueSet) return "a set";
  if (value instanceof TemplateObject) return value.kind;
  return value instanceof Undefined ? "an undefined value" : "bytes";
}

export function wrongType(wanted: string, found: Val): TemplateError {
  defined(found);
  return new TemplateError(`expected ${wanted}, found ${kind(found)}`);
}

export function isInteger(value: Val): boolean {
  return typeof value === "bigint" || Number.isSafeInteger(value);
}

export function isFloat(value: Val): boolean {
  return typeof value === "number" ? !Number.isSafeInteger(value) : value instanceof WholeFloat;
}

export function float(value: number): number | WholeFloat {
  return Number.isSafeInteger(value) ? new WholeFloat(value) : value;
}

/** The number in a value, if it is one. As in Python, a boolean is. */
export function numeric(value: Val): number | bigint | undefined {
  if (typeof value === "number" || typeof value === "bigint") return value;
  if (typeof value === "boolean") return Number(value);
  return value instanceof WholeFloat ? value.value : undefined;
}

export function isTuple(value: Val): value is Tuple & { kind: "tuple" } {
  return value instanceof Tuple && value.kind === "tuple";
}

type Hash = string | number | bigint | null;

/** Names under which a mapping may keep a key of another type, or that differ from their hash. */
function isAmbiguous(name: string): boolean {
  const first = name.charCodeAt(0);
  if (first <= 57) return first >= 48 || first === 45 || first === 0;
  if (first === 116) return name === "true";
  if (first === 102) return name === "false";
  return first === 110 ? name === "null" : first < 97 && (name === "Infinity" || name === "NaN");
}

/** Gets each key that is read, or none if all are. It throws to refuse, and returns true once no more checks are needed. */
type ReadGuard = (key?: Val) => boolean;

/** Python's dict. Over a caller's mapping it is a copy, made piece by piece as the template reads it. */
export class Dict {
  private source: Readonly<Mapping> | undefined;
  /** While there is a source, only the copies of its collections, which a template may change. */
  private slots: Map<Hash, Val> | undefined;
  /** The first such copy. Most mappings have one at most, and a Map for each would double a long list's memory. */
  private firstKey: string | undefined;
  private firstCopy: Val = null;
  /** The keys that differ from their hash, such as True, 1.0 and tuples. */
  private originalKeys: Map<Hash, Val> | undefined;

  constructor(
    source?: Readonly<Mapping>,
    private guard?: ReadGuard,
  ) {
    this.source = source && current(source);
  }

  static of(pairs: Iterable<readonly [Val, Val]>): Dict {
    const dict = new Dict();
    for (const [key, value] of pairs) dict.set(key, value);
    return dict;
  }

  get size(): number {
    this.guard?.();
    return this.slots || this.source ? this.filled().size : 0;
  }

  /** The mapping of a failed call that has not been looked at, as it came. */
  get failure(): Readonly<Mapping> | undefined {
    return this.guard && this.source;
  }

  get(key: Val): Val | undefined {
    if (this.guard?.(key)) this.guard = undefined;
    return this.find(key);
  }

  has(key: Val): boolean {
    return this.find(key) !== undefined;
  }

  private find(key: Val): Val | undefined {
    const { source } = this;
    if (!source || typeof key !== "string" || isAmbiguous(key)) {
      const hash = hashOf(key);
      return this.filled().get(hash);
    }
    if (key === this.firstKey) return this.firstCopy;
    const original = Object.hasOwn(source, key) ? source[key] : undefined;
    if (typeof original !== "object" || original === null) return original;
    if (this.firstKey === undefined) {
      this.firstKey = key;
      return (this.firstCopy = fromValue(original));
    }
    let copy = this.slots?.get(key);
    if (copy === undefined) (this.slots ??= new Map()).set(key, (copy = fromValue(original)));
    return copy;
  }

  set(key: Val, value: Val): void {
    const slots = this.filled();
    const hash = hashOf(key);
    if (hash !== key && !slots.has(hash)) (this.originalKeys ??= new Map()).set(hash, key);
    checkCount(slots.set(hash, value).size);
    work();
  }

  delete(key: Val): boolean {
    const [slots, hash] = [this.filled(), hashOf(key)];
    this.originalKeys?.delete(hash);
    return slots.delete(hash);
  }

  clear(): void {
    this.source = this.originalKeys = this.slots = undefined;
  }

  keys(): Val[] {
    return this.pairs().map((pair) => pair[0]);
  }

  first(): Val | undefined {
    this.guard?.();
    for (const hash of this.filled().keys()) return this.originalKeys?.get(hash) ?? hash;
    return undefined;
  }

  tuples(): Tuple[] {
    return this.pairs().map((pair) => new Tuple(pair));
  }

  pairs(): [Val, Val][] {
    this.guard?.();
    const pairs: [Hash, Val][] = [...this.filled()];
    work(pairs.length);
    const originalKeys = this.originalKeys;
    return originalKeys ? pairs.map(([hash, value]) => [originalKeys.get(hash) ?? hash, value]) : pairs;
  }

  private filled(): Map<Hash, Val> {
    if (!this.source) return (this.slots ??= new Map<Hash, Val>());
    const [source, alreadyRead] = [this.source, this.slots];
    this.source = undefined;
    this.slots = new Map();
    for (const [key, value] of entries(source)) {
      this.set(
        key,
        key === this.firstKey ? this.firstCopy : (alreadyRead?.get(key as Hash) ?? fromValue(value)),
      );
    }
    return this.slots;
  }
}

/** The template's own copy of a caller's value. */
export function fromValue(value: Value): Val {
  if (typeof value !== "object" || value === null) return value ?? null;
  if (Array.isArray(value)) {
    // Not by map(), which is slow on a frozen list.
    const copy: Val[] = [...value] as Val[];
    for (let at = 0; at < copy.length; at++) copy[at] = fromValue(copy[at] as Value);
    return copy;
  }
  if (value instanceof Uint8Array) return value;
  return new Dict(value, isFailedGetter(value) ? guardOut : undefined);
}

/** For a getter's result that came inside other data, as a job's return does in an event. */
function guardOut(key?: Val): boolean {
  if (key === "out") throw new FinalError("this is the 'out' of a call that failed; test its 'result' first");
  return key === "result";
}

export function isHashable(value: Val): boolean {
  work();
  if (typeof value !== "object" || value === null) return true;
  if (isTuple(value)) return value.items.every(isHashable);
  return value instanceof Uint8Array || value instanceof WholeFloat;
}

/** Equal keys have one hash: 1, 1.0 and True are the same key. A NUL marks the hashes that are made up. */
function hashOf(key: Val): Hash {
  if (typeof key === "string") return key.charCodeAt(0) === 0 ? `\0s${key}` : key;
  if (key === null) return null;
  const number = numeric(key);
  if (number !== undefined) return number;
  if (key instanceof Undefined) return hashOf(defined(key));
  if (key instanceof Uint8Array) return `\0b${Buffer.from(key).toString("latin1")}`;
  if (!isTuple(key)) throw wrongType("a key (text, a number or a tuple)", key);
  let length = 0;
  const parts = key.items.map((item) => {
    const hash = hashOf(item);
    const part = typeof hash === "string" ? `${hash.length}:${hash}` : String(hash);
    checkLength((length += part.length));
    work();
    return part;
  });
  return `\0t${joinText(parts, ",")}`;
}
