import { MAX_DEPTH } from "../../base/values/value.ts";

export const YAML_LIMITS = Object.freeze({
  /** Of one file, after rendering. */
  characters: 16 * 1024 * 1024,
  /** Lists and mappings inside each other, counted through aliases. */
  depth: MAX_DEPTH / 2,
  /** What all of a file's aliases stand for, as if written out. */
  aliasedValues: 2_000_000,
  aliasedCharacters: 64 * 1024 * 1024,
});

export const TOO_DEEP = `lists and mappings are nested deeper than ${YAML_LIMITS.depth} levels; flatten them`;
