import { Packr, Unpackr } from "msgpackr";
import { CommandError } from "./errors.ts";
import { entries, integer, isMapping, mapping, MAX_DEPTH } from "./value.ts";
import type { Scalar, Value } from "./value.ts";

const packer = new Packr({ useRecords: false, useBigIntExtension: true });
const unpacker = new Unpackr({
  useRecords: false,
  mapsAsObjects: false,
  structuredClone: false,
  copyBuffers: true,
});

/** Room for the envelope around a value of the greatest depth. */
const MAX_WIRE_DEPTH = MAX_DEPTH + 20;

/** MessagePack that keeps key order, key types and exact integers. Fields that are `undefined` are left out. */
export function encode(message: unknown): Buffer {
  return packer.pack(withMaps(message));
}

export function decode(bytes: Uint8Array): Value {
  return fromMaps(unpacker.unpack(bytes), 0);
}

function withMaps(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withMaps);
  if (!isMapping(value)) return value ?? null;
  const map = new Map<Scalar, unknown>();
  for (const [key, item] of entries(value)) if (item !== undefined) map.set(key, withMaps(item));
  return map;
}

function fromMaps(value: unknown, depth: number): Value {
  if (typeof value !== "object" || value === null) return scalar(value);
  if (depth > MAX_WIRE_DEPTH) throw new CommandError(`a message is nested deeper than ${MAX_DEPTH} levels`);
  if (value instanceof Uint8Array) return value;
  if (Array.isArray(value)) return value.map((item) => fromMaps(item, depth + 1));
  if (!(value instanceof Map)) throw new CommandError("a message holds something that is not plain data");
  return mapping(Array.from(value, ([key, item]) => [scalar(key), fromMaps(item, depth + 1)]));
}

function scalar(value: unknown): Scalar {
  if (typeof value === "bigint") return integer(value);
  if (typeof value === "string" || typeof value === "number" || typeof value === "boolean") return value;
  if (value === null || value === undefined) return null;
  throw new CommandError("a message has a key that is not a scalar");
}
