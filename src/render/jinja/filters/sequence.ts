import { randomInt } from "node:crypto";
import { pathReader } from "../attributes.ts";
import { table } from "../builtin.ts";
import type { Implementation } from "../builtin.ts";
import { TemplateError } from "../errors.ts";
import { checkCount, joinText } from "../limits.ts";
import { distinct } from "../methods/collections.ts";
import { sum } from "../values/arithmetic.ts";
import { equals, order, sortBy } from "../values/compare.ts";
import { asDict, asInteger, asText, isCollection, itemsOf, lengthOf, truthy } from "../values/convert.ts";
import { str } from "../values/print.ts";
import { reverseText } from "../values/strings.ts";
import { Dict, Tuple, Undefined } from "../values/types.ts";
import type { Val } from "../values/types.ts";

const NO_ITEM = "the sequence is empty, so it has no such item";

function keyReader(attribute: Val, caseSensitive: Val, fallback: Val = null): (item: Val) => Val {
  const read = pathReader(attribute, fallback);
  if (truthy(caseSensitive)) return read;
  return (item) => {
    const key = read(item);
    return typeof key === "string" ? key.toLowerCase() : key;
  };
}

/** Salt's own `min`, `max` and `unique` heed case. Jinja's arguments are accepted too. */
function extreme(sign: number): Implementation {
  return (value, caseSensitive = true, attribute = null) => {
    const [items, key] = [itemsOf(value), keyReader(attribute, caseSensitive)];
    if (!items.length) throw new TemplateError("the sequence is empty");
    return items.reduce((best, item) => (order(key(item), key(best)) * sign > 0 ? item : best));
  };
}

function sort(value: Val, reverse: Val = false, caseSensitive: Val = false, attribute: Val = null): Val[] {
  const paths = typeof attribute === "string" ? attribute.split(",") : [attribute];
  const readers = paths.map((path) => keyReader(path, caseSensitive));
  return sortBy(itemsOf(value), (item) => readers.map((read) => read(item)), truthy(reverse));
}

function groupBy(value: Val, attribute: Val, fallback: Val = null, caseSensitive: Val = false): Val[] {
  const key = keyReader(attribute, caseSensitive, fallback);
  const groups: Val[][] = [];
  for (const item of sortBy(itemsOf(value), key)) {
    const last = groups.at(-1);
    if (last && equals(key(last[0] ?? null), key(item))) last.push(item);
    else groups.push([item]);
  }
  const read = pathReader(attribute, fallback);
  return groups.map((list) => {
    const grouper = read(list[0] ?? null);
    return new Tuple([grouper, list], "tuple", new Map(Object.entries({ grouper, list })));
  });
}

function positive(value: Val): number {
  const count = asInteger(value);
  if (count < 1) throw new TemplateError("the count must be at least 1");
  checkCount(count);
  return count;
}

function batch(value: Val, linecount: Val, fill: Val = null): Val[] {
  const [items, size] = [itemsOf(value), positive(linecount)];
  return Array.from({ length: Math.ceil(items.length / size) }, (_, row) => {
    const part = items.slice(row * size, (row + 1) * size);
    while (fill !== null && part.length < size) part.push(fill);
    return part;
  });
}

function columns(value: Val, slices: Val, fill: Val = null): Val[] {
  const [items, count] = [itemsOf(value), positive(slices)];
  const [size, longer] = [Math.floor(items.length / count), items.length % count];
  const start = (column: number): number => column * size + Math.min(column, longer);
  return Array.from({ length: count }, (_, column) => {
    const part = items.slice(start(column), start(column + 1));
    return fill !== null && column >= longer ? [...part, fill] : part;
  });
}

function sample(value: Val, size: Val, seed: Val = null): Val[] {
  if (seed !== null) throw new TemplateError("the argument 'seed' is not supported");
  const [pool, count] = [[...itemsOf(value)], asInteger(size)];
  if (count < 0 || count > pool.length) throw new TemplateError("the sample is larger than the sequence");
  for (let at = 0; at < count; at++) {
    const other = randomInt(at, pool.length);
    [pool[at], pool[other]] = [pool[other] ?? null, pool[at] ?? null];
  }
  return pool.slice(0, count);
}

function pick(value: Val, index: number): Val {
  const item = value instanceof Dict && index === 0 ? value.first() : itemsOf(value).at(index);
  return item === undefined ? new Undefined(NO_ITEM) : item;
}

export const SEQUENCE_FILTERS = table("filter", {
  "length|count": lengthOf,
  list: (value) => [...itemsOf(value)],
  sequence: (value) =>
    isCollection(value) && !(value instanceof Tuple && value.kind !== "tuple") ? value : [value],
  first: (value) => pick(value, 0),
  last: (value) => pick(value, -1),
  random: (value) => pick(value, randomInt(lengthOf(value) || 1)),
  "random_sample(size, seed?)": sample,
  "random_shuffle(seed?)": (value, seed) => sample(value, lengthOf(value), seed),
  reverse: (value) => (typeof value === "string" ? reverseText(value) : itemsOf(value).toReversed()),
  "~items": (value) => (value instanceof Undefined ? [] : asDict(value).tuples()),
  "join(d?, attribute?)": (value, separator = "", attribute = null) => {
    const items = attribute === null ? itemsOf(value) : itemsOf(value).map(pathReader(attribute));
    return joinText(items.map(str), str(separator));
  },
  "sort(reverse?, case_sensitive?, attribute?)": sort,
  sorted_ignorecase: (value) => sortBy(itemsOf(value), (item) => asText(item).toLowerCase()),
  "dictsort(case_sensitive?, by?, reverse?)": (value, caseSensitive = false, by = "key", reverse = false) => {
    if (by !== "key" && by !== "value") throw new TemplateError("it sorts by 'key' or by 'value'");
    return sortBy(asDict(value).tuples(), keyReader(by === "key" ? 0 : 1, caseSensitive), truthy(reverse));
  },
  "groupby(attribute, default?, case_sensitive?)": groupBy,
  "unique(case_sensitive?, attribute?)": (value, caseSensitive = true, attribute = null) =>
    distinct(itemsOf(value), keyReader(attribute, caseSensitive)),
  "min(case_sensitive?, attribute?)": extreme(-1),
  "max(case_sensitive?, attribute?)": extreme(1),
  "sum(attribute?, start?)": (value, attribute = null, start = 0) =>
    sum(itemsOf(value).map(pathReader(attribute)), start),
  "batch(linecount, fill_with?)": batch,
  "slice(slices, fill_with?)": columns,
});
