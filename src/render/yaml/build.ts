import { isNearNumber } from "../../base/values/near-number.ts";
import { entries } from "../../base/values/value.ts";
import type { Mapping, Scalar, Value } from "../../base/values/value.ts";
import { BEYOND_ASCII, confusableInScalar, confusableInStructure } from "./confusables.ts";
import { TOO_DEEP, YAML_LIMITS } from "./limits.ts";
import type { Properties } from "./properties.ts";
import { REASONS } from "./reasons.ts";
import { readPlainScalar, SCALAR_TAGS, standardTag } from "./scalar.ts";
import type { YamlSource } from "./source.ts";

export interface NearNumber {
  line: number;
  /** As `pillar.get` takes it: `bgp:communities:0`. */
  path: string;
  text: string;
}

export interface LoadOptions {
  /** Told of each unquoted key or value that stays text where Salt would make it a number. */
  onNearNumber?(found: NearNumber): void;
  /** Told where each key and each item of a list starts. The path is good only during the call. */
  onEntry?(path: readonly Scalar[], line: number): void;
  /** Gives an unquoted scalar a meaning of its own, or nothing to leave it the usual one. */
  plain?(text: string): Value | undefined;
  /** Gives a meaning to a value with a tag that is not one of YAML's own, or nothing to have it refused. */
  tagged?(tag: string, text: string): Value | undefined;
}

/** A collection comes with its value. The others get theirs once it is known whether they are keys. */
export interface YamlNode {
  kind: "plain" | "quoted" | "alias" | "collection";
  /** A scalar's text, or an alias's name. */
  text: string;
  start: number;
  end: number;
  properties: Properties | undefined;
  value: Value;
}

interface Size {
  values: number;
  characters: number;
}

interface Anchored extends Size {
  value: Value;
  height: number;
}

const MISPLACED_REFERENCE =
  "!env and !file work only on a value in a pillar file, and not where a variable or import_yaml brings them in";

export function nodeOf(
  kind: YamlNode["kind"],
  text: string,
  start: number,
  end: number,
  properties?: Properties,
): YamlNode {
  return { kind, text, start, end, properties, value: null };
}

export function isNothing({ kind, text, properties }: YamlNode): boolean {
  return kind === "plain" && text === "" && !properties?.tag;
}

/** Gives nodes Salt's meaning: scalar types, tags and aliases, within the limits. */
export class Builder {
  /** Undefined while the anchor's own value is still being built. */
  private readonly anchors = new Map<string, Anchored | undefined>();
  /** The counts as they were at each anchor that is still being built. */
  private readonly before: (Size & { deepest: number })[] = [];
  private readonly path: Scalar[] = [];
  private readonly total: Size = { values: 0, characters: 0 };
  private readonly aliased: Size = { values: 0, characters: 0 };
  private readonly mayHoldConfusables: boolean;
  /** Each word of the text that looks like an alias. */
  private starred: Set<string> | undefined;
  private deepest = 0;
  /** Unlike the path, this counts collections in keys and after `<<` too. */
  private nesting = 0;

  constructor(
    readonly source: YamlSource,
    private readonly options: LoadOptions,
  ) {
    this.mayHoldConfusables = BEYOND_ASCII.test(source.text);
  }

  value(node: YamlNode, isKey = false): Value {
    if (node.kind === "collection") return node.value;
    if (node.kind === "alias") return this.alias(node);
    this.begin(node);
    return this.finish(node, this.scalar(node, isKey));
  }

  /** Starts a list or a mapping. */
  open(start: number, properties: Properties | undefined): YamlNode {
    const node = nodeOf("collection", "", start, start, properties);
    if (++this.nesting > YAML_LIMITS.depth) this.fail(TOO_DEEP, node);
    this.begin(node);
    this.reach(1, node);
    return node;
  }

  close(node: YamlNode, content: Value[] | Mapping): YamlNode {
    this.nesting--;
    node.value = this.finish(node, this.collection(node, content));
    return node;
  }

  /** Goes down to the value of a key, or to a list's item. */
  enter(step: Scalar, offset: number): void {
    this.path.push(step);
    this.options.onEntry?.(this.path, this.source.lineAt(offset));
  }

  leave(node: YamlNode): Value {
    const value = this.value(node);
    this.path.pop();
    return value;
  }

  private begin({ properties }: YamlNode): void {
    if (properties?.anchor) {
      if (this.anchors.has(properties.anchor))
        this.source.fail("an earlier anchor has the same name; rename one", properties.start);
      this.anchors.set(properties.anchor, undefined);
      this.before.push({
        values: this.total.values,
        characters: this.total.characters,
        deepest: this.deepest,
      });
      this.deepest = this.path.length;
    }
    this.total.values++;
  }

  private finish(node: YamlNode, value: Value): Value {
    const anchor = node.properties?.anchor;
    if (!anchor) return value;
    // Most likely a password that begins with the sign.
    if (value === null && !this.mayBeAliased(anchor))
      this.fail("a value starts with &, and so reads as an anchor on nothing; put it in quotes", node);
    const before = this.before.pop()!;
    this.anchors.set(anchor, {
      value,
      values: this.total.values - before.values,
      characters: this.total.characters - before.characters,
      height: this.deepest - this.path.length,
    });
    this.deepest = Math.max(this.deepest, before.deepest);
    return value;
  }

  private mayBeAliased(anchor: string): boolean {
    return (this.starred ??= new Set(this.source.text.match(/\*[\w-]+/g))).has(`*${anchor}`);
  }

  private alias(node: YamlNode): Value {
    if (node.properties) this.fail(REASONS.properties, node);
    if (!this.anchors.has(node.text)) {
      this.fail("a value starts with * and names no earlier anchor; if it is text, put it in quotes", node);
    }
    const anchored =
      this.anchors.get(node.text) ?? this.fail("an alias stands inside its own anchor; move it out", node);
    for (const size of [this.total, this.aliased]) {
      size.values += anchored.values;
      size.characters += anchored.characters;
    }
    const { aliasedValues, aliasedCharacters } = YAML_LIMITS;
    if (this.aliased.values > aliasedValues || this.aliased.characters > aliasedCharacters) {
      this.fail(
        `aliases expand to more than ${aliasedValues} values or ${aliasedCharacters} characters; use fewer`,
        node,
      );
    }
    this.reach(anchored.height, node);
    return anchored.value;
  }

  private collection({ properties }: YamlNode, content: Value[] | Mapping): Value {
    if (!properties?.tag || properties.tag === "!") return content;
    const tag = standardTag(properties.tag);
    if (Array.isArray(content) ? tag === "seq" : tag === "map" || tag === "omap") return content;
    if (tag === "set" && !Array.isArray(content)) return entries(content).map(([key]) => key);
    this.source.fail(REASONS.tag, properties.start);
  }

  private scalar(node: YamlNode, isKey: boolean): Value {
    const { text } = node;
    const tag = node.properties?.tag;
    this.total.characters += text.length;
    if (tag && tag !== "!") {
      const custom = isKey ? undefined : this.options.tagged?.(tag, text);
      if (custom !== undefined) return custom;
      if (/^!(?:env|file)(?:_|$)/.test(tag)) this.fail(MISPLACED_REFERENCE, node);
      const value = SCALAR_TAGS.get(standardTag(tag) ?? "")?.(text);
      return value === undefined ? this.fail(REASONS.tag, node) : value;
    }
    if (node.kind !== "plain" && !tag) return text;
    if (this.mayHoldConfusables) this.refuseConfusables(node, isKey);
    if (!isKey && (text === "=" || text === "<<"))
      this.fail("YAML reserves this sign; put it in quotes", node);
    if (this.options.onNearNumber && isNearNumber(text)) {
      const path = (isKey ? [...this.path, text] : this.path).map(String).join(":");
      this.options.onNearNumber({ line: this.source.lineAt(node.start), path, text });
    }
    return this.options.plain?.(text) ?? readPlainScalar(text);
  }

  private refuseConfusables({ start, end }: YamlNode, isKey: boolean): void {
    const { text } = this.source;
    const written = text.slice(start, end);
    if (!BEYOND_ASCII.test(written)) return;
    const inside = confusableInScalar(written, isKey);
    if (inside)
      this.source.fail(`${inside.reason}. If it is meant, put the text in quotes`, start + inside.index);
    // Only a value that begins its line can be a list item or a key that was not taken for one.
    const lead = /(?:^|\n)[ -]*$/.test(text.slice(Math.max(0, start - 200), start)) ? "" : "key: value ";
    const confusable = confusableInStructure(lead + written);
    if (confusable) this.source.fail(confusable.reason, start + confusable.index - lead.length);
  }

  private reach(height: number, node: YamlNode): void {
    this.deepest = Math.max(this.deepest, this.path.length + height);
    if (this.deepest > YAML_LIMITS.depth) this.fail(TOO_DEEP, node);
  }

  private fail(reason: string, node: YamlNode): never {
    this.source.fail(reason, node.start);
  }
}
