import { CommandError } from "../errors.ts";
import { buildMapping, eachEntry, integer, isMapping, MAX_DEPTH } from "./value.ts";
import type { Mapping, Scalar, Value } from "./value.ts";

/**
 * A deep, writable copy of whatever JavaScript produced, as plain data. A Map becomes a mapping, a Set a
 * list, a Date its ISO text, and `undefined` null. What is not data is refused, with its path.
 */
export function toValue(input: unknown): Value {
  return convert(input, []);
}

function convert(input: unknown, path: Scalar[]): Value {
  if (input === null || input === undefined) return null;
  if (typeof input === "string" || typeof input === "number" || typeof input === "boolean") return input;
  if (typeof input === "bigint") return integer(input);
  if (typeof input !== "object") throw notData(`a ${typeof input}`, path);
  if (path.length >= MAX_DEPTH) {
    throw notData(`a cycle, or nesting deeper than ${MAX_DEPTH} levels`, path.slice(0, 5));
  }
  if (isMapping(input)) return mappingOf(input, path, (visit) => eachEntry(input, visit));
  if (Array.isArray(input) || input instanceof Set) {
    const items: Value[] = [];
    for (const item of input) items.push(child(items.length, item, path));
    return items;
  }
  if (input instanceof Uint8Array) return Buffer.from(input);
  if (ArrayBuffer.isView(input) && Symbol.iterator in input) return convert([...(input as Int32Array)], path);
  if (input instanceof Promise) throw notData("a promise (an await is missing)", path);
  if (input instanceof Error) return input.message;
  if ("toJSON" in input && typeof input.toJSON === "function") {
    return child("toJSON()", (input as { toJSON(): unknown }).toJSON(), path);
  }
  const pairs = input instanceof Map ? input : new Map(Object.entries(input));
  return mappingOf(input, path, (visit) => pairs.forEach(visit));
}

function child(key: Scalar, item: unknown, path: Scalar[]): Value {
  path.push(key);
  const value = convert(item, path);
  path.pop();
  return value;
}

function mappingOf(
  input: object,
  path: Scalar[],
  eachPair: (visit: (item: unknown, name: unknown) => void) => void,
): Mapping {
  let isEmpty = true;
  const made = buildMapping((add) =>
    eachPair((item, name) => {
      const key = convert(name, path);
      if (typeof key === "object" && key !== null) throw notData("a key that is not a scalar", path);
      add(child(key, item, path), key);
      isEmpty = false;
    }),
  );
  if (isEmpty && !(input instanceof Map)) checkEmpty(input, path);
  return made;
}

/** An object with no fields is an empty mapping only if it has nothing hidden in it either. */
function checkEmpty(input: object, path: Scalar[]): void {
  if (Symbol.asyncIterator in input)
    throw notData("a stream or an async iterator (collect it with for await)", path);
  if (Symbol.iterator in input) throw notData("an iterator (use Array.from)", path);
  if (!isMapping(input)) throw notData(`a JavaScript ${input.constructor?.name || "object"}`, path);
}

function notData(what: string, path: Scalar[]): CommandError {
  return new CommandError(
    `found ${what}${path.length ? ` at ${path.join(":")}` : ""} where plain data is needed`,
  );
}
