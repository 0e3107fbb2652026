// The attributes, items and methods of a value.
import type { Awaitable } from "../../base/async/awaitable.ts";
import { table } from "./builtin.ts";
import type { Builtin, BuiltinTable } from "./builtin.ts";
import { TemplateError } from "./errors.ts";
import { DICT_METHODS, LIST_METHODS, SET_METHODS, TUPLE_METHODS } from "./methods/collections.ts";
import { TEXT_METHODS } from "./methods/text.ts";
import { bitLength } from "./values/arithmetic.ts";
import { asBytes, asDict, asNumber, indexable, itemsOf } from "./values/convert.ts";
import { braceFormat } from "./values/format.ts";
import { decode } from "./values/strings.ts";
import {
  defined,
  Dict,
  isFloat,
  isHashable,
  isInteger,
  TemplateObject,
  Tuple,
  Undefined,
  ValueSet,
} from "./values/types.ts";
import type { KeywordArgs, Val } from "./values/types.ts";

/** `target.name`: a method comes before a key of the same name. */
export function getAttribute(
  target: Val,
  name: string,
  isDictMethod = DICT_METHODS.has(name),
): Awaitable<Val | undefined> {
  if (target instanceof Dict && !isDictMethod) return target.get(name);
  return target instanceof TemplateObject ? target.attribute(name) : ownAttribute(defined(target), name);
}

/** The same for code that cannot wait. */
function getPlainAttribute(target: Val, name: string): Val | undefined {
  const found = getAttribute(target, name);
  if (!(found instanceof Promise)) return found;
  found.catch(() => undefined);
  throw new TemplateError("this attribute of the loop must be read directly, as loop.name");
}

/** An attribute that is not a key. */
export function ownAttribute(target: Val, name: string): Val | undefined {
  if (target instanceof TemplateObject) return getPlainAttribute(target, name);
  if (target instanceof Tuple && target.fields?.has(name)) return target.fields.get(name);
  const method = methodsOf(target, name)?.get(name);
  return method && new Method(name, target, method as Builtin);
}

/** `target[key]`: a key comes before a method of the same name. */
export function getItem(target: Val, key: Val): Val | undefined {
  if (target instanceof Undefined || key instanceof Undefined) return getItem(defined(target), defined(key));
  if (target instanceof Dict) {
    const found = isHashable(key) ? target.get(key) : undefined;
    if (found !== undefined) return found;
  } else if (isInteger(key) || typeof key === "boolean") return indexable(target)?.at(Number(key));
  return typeof key === "string" ? ownAttribute(target, key) : undefined;
}

/** Reads `attribute="a.b.0"` from an item, as the filters that take one do. */
export function pathReader(path: Val, fallback: Val = null): (item: Val) => Val {
  if (path === null) return (item) => item;
  const steps =
    typeof path === "string" ? path.split(".").map((s) => (/^\d+$/.test(s) ? Number(s) : s)) : [path];
  const label =
    typeof path === "string" && /^[\w.-]{1,60}$/.test(path) ? `attribute '${path}'` : "such attribute";
  const missing = fallback ?? new Undefined(`an item has no ${label}`);
  return (item) =>
    steps.reduce<Val>((here, step) => {
      const found = getItem(here, step);
      return found === undefined ? missing : found;
    }, item);
}

const BYTES_METHODS = table<Uint8Array>("method", {
  "decode(encoding?)": (bytes, encoding = "utf-8") => decode(bytes, encoding),
  hex: (bytes) => asBytes(bytes).toString("hex"),
});
const INTEGER_METHODS = table("method", { bit_length: (value) => bitLength(BigInt(asNumber(value))) });
const FLOAT_METHODS = table("method", { is_integer: (value) => Number.isInteger(asNumber(value)) });

const readField: Parameters<typeof braceFormat>[3] = (target, attribute, key) =>
  attribute ? getPlainAttribute(target, attribute) : getItem(target, key);
/** The methods of text whose fields read attributes in turn. */
export const FORMAT_METHODS = table<string>("method", {
  "format(*~values, **~named)": (text, values, named) =>
    braceFormat(text, itemsOf(values), asDict(named), readField),
  "format_map(mapping)": (text, named) => braceFormat(text, [], asDict(named), readField),
});

/** A Python method, bound to its value. Taint tracking runs one of text again, on the text with placeholders. */
export class Method extends TemplateObject {
  constructor(
    readonly name: string,
    readonly self: Val,
    readonly on: Builtin,
  ) {
    super("a function");
  }

  override invoke(args: readonly Val[], keywords: KeywordArgs): Awaitable<Val> {
    return this.on(this.self, args, keywords);
  }
}

/** Whether any kind of value has this method. */
export function isMethodName(name: string): boolean {
  const ofText = [TEXT_METHODS, FORMAT_METHODS, BYTES_METHODS];
  const ofNumbers = [INTEGER_METHODS, FLOAT_METHODS];
  return [DICT_METHODS, LIST_METHODS, TUPLE_METHODS, SET_METHODS, ...ofText, ...ofNumbers].some((each) =>
    each.has(name),
  );
}

function methodsOf(target: Val, name: string): BuiltinTable<never> | undefined {
  if (target instanceof Dict) return DICT_METHODS;
  if (typeof target === "string") return FORMAT_METHODS.has(name) ? FORMAT_METHODS : TEXT_METHODS;
  if (Array.isArray(target)) return LIST_METHODS;
  if (target instanceof Tuple) return TUPLE_METHODS;
  if (target instanceof ValueSet) return SET_METHODS;
  if (target instanceof Uint8Array) return BYTES_METHODS;
  if (isInteger(target)) return INTEGER_METHODS;
  return isFloat(target) ? FLOAT_METHODS : undefined;
}
