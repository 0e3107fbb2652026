import { entries, equal, isMapping, mapping, own } from "./value.ts";
import type { Mapping, Value } from "./value.ts";

export interface MergeOptions {
  /** Append the update's new list items, where the default is to replace the list. */
  mergeLists?: boolean;
  /** `overwrite` replaces each top-level key whole. */
  strategy?: "recurse" | "overwrite";
}

/** A new mapping in which `update` wins. Neither input changes; untouched parts are shared. */
export function merge(
  base: Readonly<Mapping>,
  update: Readonly<Mapping>,
  options: MergeOptions = {},
): Mapping {
  const merged = new Map(entries(base));
  for (const [key, value] of entries(update)) {
    merged.set(key, options.strategy === "overwrite" ? value : mergeValue(merged.get(key), value, options));
  }
  return mapping(merged);
}

function mergeValue(base: Value | undefined, update: Value, options: MergeOptions): Value {
  if (isMapping(base) && isMapping(update)) return merge(base, update, options);
  if (!options.mergeLists || !Array.isArray(base) || !Array.isArray(update)) return update;
  const scalars = new Set(base);
  const known = (item: Value): boolean =>
    scalars.has(item) || (typeof item === "object" && base.some((other) => equal(other, item)));
  return [...base, ...update.filter((item) => !known(item))];
}

/** The top-level keys that were added, removed or given another value. */
export function changedKeys(before: Readonly<Mapping>, after: Readonly<Mapping>): string[] {
  const keys = new Set([...Object.keys(before), ...Object.keys(after)]);
  return [...keys].filter((key) => !equal(own(before, key), own(after, key), true)).sort();
}
