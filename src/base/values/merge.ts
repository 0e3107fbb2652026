import { isEmptyKey, markEmptyKeys } from "./empty-keys.ts";
import { entries, equal, isMapping, mapping, own } from "./value.ts";
import type { Mapping, Scalar, Value } from "./value.ts";

export interface MergeOptions {
  /** Append the update's new list items, where the default is to replace the list. */
  mergeLists?: boolean;
  /** `overwrite` replaces each top-level key whole. */
  strategy?: "recurse" | "overwrite";
  /** A YAML key with nothing after it keeps what the base has. Only a written null erases that. */
  skipEmptyKeys?: boolean;
  /** `10` and `"10"` are one key, unless the base has both. */
  keysAsText?: boolean;
}

/** A new mapping in which `update` wins. Neither input changes; untouched parts are shared. */
export function merge(
  base: Readonly<Mapping>,
  update: Readonly<Mapping>,
  options: MergeOptions = {},
): Mapping {
  const merged = new Map(entries(base));
  const byText = options.keysAsText
    ? new Map([...merged.keys()].map((key) => [String(key), key]))
    : undefined;
  for (const [given, value] of entries(update)) {
    const key = merged.has(given) ? given : (byText?.get(String(given)) ?? given);
    if (options.skipEmptyKeys && value === null && merged.has(key) && isEmptyKey(update, key)) continue;
    merged.set(key, options.strategy === "overwrite" ? value : mergeValue(merged.get(key), value, options));
  }
  if (!options.skipEmptyKeys) return mapping(merged);
  // The result may be the update of a later merge, as a file with its includes is.
  const emptyKeys: Scalar[] = [];
  for (const [key, value] of merged) {
    if (value !== null) continue;
    if ([base, update].every((part) => own(part, key) === undefined || isEmptyKey(part, key)))
      emptyKeys.push(key);
  }
  return markEmptyKeys(mapping(merged), emptyKeys);
}

/** With a call's `pillar=`. That is often JSON, which can write a number as a key only in quotes. */
export function overridePillar(pillar: Readonly<Mapping>, override: Readonly<Mapping> = {}): Mapping {
  return merge(pillar, override, { keysAsText: true });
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
