import { isEmptyKey, markEmptyKeys } from "../../base/values/empty-keys.ts";
import { entries, isMapping, mapping } from "../../base/values/value.ts";
import type { Mapping, Scalar, Value } from "../../base/values/value.ts";
import { isNothing } from "./build.ts";
import type { Builder, YamlNode } from "./build.ts";
import { REASONS } from "./reasons.ts";
import { standardTag } from "./scalar.ts";

const NO_KEY = "a colon has no key before it; if a template writes the key, its value is empty";
const TWICE = "appears twice in one mapping; remove or rename one";
const MERGED_TWICE = "comes from two merged mappings; give it a value here to settle which";

/** Gathers one mapping, a key and then its value: `<<` merges, and no key comes twice. */
export class Pairs {
  private readonly written: [Scalar, Value][] = [];
  private readonly seen = new Set<Scalar>();
  private readonly blanks: Scalar[] = [];
  private readonly merged: { part: Mapping; offset: number }[] = [];
  /** The key that waits for its value; undefined for `<<`. */
  private pending: Scalar | undefined;
  private offset = 0;

  constructor(private readonly builder: Builder) {}

  key(node: YamlNode): void {
    const { source } = this.builder;
    this.offset = node.start;
    this.pending = undefined;
    if (isMergeKey(node)) return;
    if (isNothing(node)) source.fail(NO_KEY, node.start);
    const key = this.builder.value(node, true);
    this.pending =
      typeof key !== "object" || key === null ? key : source.fail(REASONS.collectionKey, node.start);
    this.refuseRepeat(this.seen, this.pending, TWICE, node.start);
    this.builder.enter(this.pending, node.start);
  }

  value(node: YamlNode): void {
    if (this.pending === undefined) return this.merge(this.builder.value(node));
    const value = this.builder.leave(node);
    this.written.push([this.pending, value]);
    if (value === null && isNothing(node)) this.blanks.push(this.pending);
  }

  mapping(): Mapping {
    const all = this.merged.length > 0 ? this.inherited().concat(this.written) : this.written;
    return markEmptyKeys(mapping(all), this.blanks);
  }

  private merge(value: Value): void {
    const { offset } = this;
    for (const part of Array.isArray(value) ? value.toReversed() : [value]) {
      if (isMapping(part)) this.merged.push({ part, offset });
      else this.builder.source.fail("<< merges a mapping or a list of mappings; give it one", offset);
    }
  }

  private inherited(): [Scalar, Value][] {
    const overridden = new Set(this.written.map(([key]) => String(key)));
    const seen = new Set<Scalar>();
    const inherited: [Scalar, Value][] = [];
    for (const { part, offset } of this.merged) {
      for (const [key, value] of entries(part)) {
        if (overridden.has(String(key))) continue;
        this.refuseRepeat(seen, key, MERGED_TWICE, offset);
        if (value === null && isEmptyKey(part, key)) this.blanks.push(key);
        inherited.push([key, value]);
      }
    }
    return inherited;
  }

  private refuseRepeat(seen: Set<Scalar>, key: Scalar, problem: string, offset: number): void {
    const { size } = seen;
    // In Python, true is the same key as 1.
    if (seen.add(typeof key === "boolean" ? Number(key) : key).size === size)
      this.builder.source.fail(`the key ${JSON.stringify(String(key))} ${problem}`, offset);
  }
}

function isMergeKey({ kind, text, properties }: YamlNode): boolean {
  if (kind === "alias" || kind === "collection") return false;
  return properties?.tag ? standardTag(properties.tag) === "merge" : kind === "plain" && text === "<<";
}
