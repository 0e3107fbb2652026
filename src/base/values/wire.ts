import { Packr, Unpackr } from "msgpackr";
import { CommandError } from "../errors.ts";
import { buildMapping, eachEntry, integer, isMapping, MAX_DEPTH } from "./value.ts";
import type { Scalar, Value } from "./value.ts";

/** Room for the envelope around a value of the greatest depth. */
const MAX_WIRE_DEPTH = MAX_DEPTH + 20;
const BIG_INTEGER = 0x42;
/** For the types from 0xc0 on: the bytes of a length, if there is one, and the bytes that follow in any case. */
const LENGTH_BYTES = [
  0, 0, 0, 0, 1, 2, 4, 1, 2, 4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 2, 4, 2, 4,
];
const FIXED_BYTES = [
  0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 4, 8, 1, 2, 4, 8, 1, 2, 4, 8, 2, 3, 5, 9, 17, 0, 0, 0, 0, 0, 0, 0,
];

const packer = new Packr({ useRecords: false, useBigIntExtension: true });
const unpacker = new Unpackr({
  useRecords: false,
  mapsAsObjects: false,
  structuredClone: false,
  copyBuffers: true,
});

/** MessagePack that keeps key order, key types and exact integers. Fields that are `undefined` are left out. */
export function encode(message: unknown): Buffer {
  return packer.pack(withMaps(message, 0));
}

export function decode(bytes: Uint8Array): Value {
  checkShape(bytes);
  return fromMaps(unpacker.unpack(bytes));
}

function withMaps(value: unknown, depth: number): unknown {
  // The sender is told. The other side could only close the link, which other minions may share.
  if (depth > MAX_WIRE_DEPTH) throw tooDeep();
  if (Array.isArray(value)) return value.map((item) => withMaps(item, depth + 1));
  if (!isMapping(value)) return value ?? null;
  const map = new Map<Scalar, unknown>();
  eachEntry(value, (item, key) => item !== undefined && map.set(key, withMaps(item, depth + 1)));
  return map;
}

function fromMaps(value: unknown): Value {
  if (typeof value !== "object" || value === null) return scalar(value);
  if (value instanceof Uint8Array) return value;
  if (Array.isArray(value)) return value.map(fromMaps);
  if (!(value instanceof Map)) throw new CommandError("a message holds something that is not plain data");
  return buildMapping((add) => value.forEach((item, key) => add(fromMaps(item), scalar(key))));
}

function scalar(value: unknown): Scalar {
  if (typeof value === "bigint") return integer(value);
  if (typeof value === "string" || typeof value === "number" || typeof value === "boolean") return value;
  if (value === null || value === undefined) return null;
  throw new CommandError("a message has a key that is not a scalar");
}

/**
 * Throws unless `bytes` hold one whole value of plain data. The library believes a list's stated length and sets memory
 * aside for it, so a few bytes could claim gigabytes; and it builds errors and regular expressions from types of its own.
 */
function checkShape(bytes: Uint8Array): void {
  /** How many items each of the enclosing lists and mappings still lacks. */
  const outer: number[] = [];
  let [at, lacking] = [0, 1];
  while (lacking > 0) {
    const type = bytes[at++] ?? malformed();
    let items = 0;
    if (type >= 0x80 && type < 0xa0) items = type < 0x90 ? 2 * (type - 0x80) : type - 0x90;
    else if (type >= 0xa0 && type < 0xc0) at += type - 0xa0;
    else if (type >= 0xc0 && type < 0xe0) {
      let length = 0;
      for (let left = LENGTH_BYTES[type - 0xc0]!; left > 0; left--)
        length = length * 256 + (bytes[at++] ?? malformed());
      const isExtension = (type >= 0xc7 && type <= 0xc9) || (type >= 0xd4 && type <= 0xd8);
      if (type === 0xc1 || (isExtension && bytes[at] !== BIG_INTEGER))
        throw new CommandError("a message holds something that is not plain data");
      if (type >= 0xdc) items = type >= 0xde ? 2 * length : length;
      else at += length + FIXED_BYTES[type - 0xc0]!;
    }
    lacking--;
    if (items > 0) {
      if (outer.push(lacking) > MAX_WIRE_DEPTH) throw tooDeep();
      lacking = items;
    }
    while (lacking === 0 && outer.length > 0) lacking = outer.pop()!;
  }
  if (at !== bytes.length) malformed();
}

function tooDeep(): CommandError {
  return new CommandError(`a message is nested deeper than ${MAX_DEPTH} levels`);
}

function malformed(): never {
  throw new CommandError("a message is cut short, or has bytes past its end");
}
