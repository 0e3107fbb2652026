// YAML's structure, read in one pass. No tree is kept: each node goes to the builder as soon as its role is known.
import type { Value } from "../../base/values/value.ts";
import { readBlockScalar } from "./block-scalar.ts";
import { Builder, isNothing, nodeOf } from "./build.ts";
import type { LoadOptions, YamlNode } from "./build.ts";
import { COLON, COMMA, Cursor, DASH, END, isBlank, isFlowMark, QUESTION, SPACE, TAB } from "./cursor.ts";
import { readPlain, readQuoted } from "./inline-scalar.ts";
import { Pairs } from "./pairs.ts";
import { joined, readDirectives, readProperties } from "./properties.ts";
import type { Prefixes, Properties } from "./properties.ts";
import { REASONS } from "./reasons.ts";
import type { YamlSource } from "./source.ts";

const LONGEST_KEY = 1024;
const ALIAS = /\*([^ \t\n:,[\]{}]+)/y;
/** Brackets, and the comments and quotes in which they do not count. */
const BRACKETS = /[[\]{}]|(?<=\s)#.*|(?<=[\s,[{])(?:"[^"\n]*"|'[^'\n]*')/g;

/** What comes before a node outside brackets: `-`, a key and its colon, or `?` or `:` at the start of a line. */
type After = "dash" | "key" | "mark";

export function readDocument(source: YamlSource, options: LoadOptions): Value {
  return new Parser(new Cursor(source), new Builder(source, options)).document();
}

class Parser {
  private readonly prefixes: Prefixes;

  constructor(
    private readonly cursor: Cursor,
    private readonly builder: Builder,
  ) {
    this.prefixes = readDirectives(cursor);
  }

  document(): Value {
    const { cursor } = this;
    const root = this.block(END, "key");
    if (cursor.indent !== END) this.misaligned(cursor.at);
    while (cursor.indent === END && cursor.take(/\.\.\.(?=\s|$)/y)) cursor.skip();
    if (cursor.at < cursor.text.length) cursor.source.fail(REASONS.secondDocument, cursor.at);
    return this.builder.value(root);
  }

  /** A node inside a collection that is indented by `parent`. Leaves the cursor at the content of a later line. */
  private block(parent: number, after: After): YamlNode {
    const { cursor } = this;
    const from = cursor.at;
    let mayNest = after !== "key";
    /** Those on earlier lines. The ones on a key's own line are the key's. */
    let above: Properties | undefined;
    for (cursor.skip(); ;) {
      if (cursor.startsLine()) {
        // A list under a key need not be indented.
        const isInside =
          cursor.indent > parent || (cursor.indent === parent && after !== "dash" && cursor.atMark(DASH));
        if (!isInside || cursor.indent === END) return nodeOf("plain", "", above?.start ?? from, from, above);
        mayNest = true;
      }
      const start = cursor.at;
      const column = start - cursor.lineStart;
      if (this.atAnyMark()) {
        if (!mayNest) cursor.fail(cursor.code() === COLON ? REASONS.nestedColon : REASONS.nestedMark);
        return cursor.code() === DASH ? this.list(column, above) : this.mapping(column, start, above);
      }
      const own = readProperties(cursor, this.prefixes);
      if (own) cursor.skip();
      if (own && cursor.startsLine()) {
        above = joined(cursor, above, own);
        continue;
      }
      const node = this.content(parent, own, above);
      if (this.atColon()) {
        if (!mayNest && node.kind !== "collection") cursor.fail(REASONS.nestedColon);
        return this.mapping(column, start, above, node);
      }
      if (above && node.kind !== "collection") node.properties = joined(cursor, above, own);
      cursor.skip();
      if (!cursor.startsLine()) this.failAfter(node);
      return node;
    }
  }

  private list(column: number, properties: Properties | undefined): YamlNode {
    const { cursor, builder } = this;
    const node = builder.open(cursor.at, properties);
    const items: Value[] = [];
    do {
      this.refuseTab(cursor.at);
      builder.enter(items.length, cursor.at++);
      items.push(builder.leave(this.block(column, "dash")));
    } while (cursor.indent === column && cursor.atMark(DASH));
    if (cursor.indent > column) this.misaligned(cursor.at);
    return builder.close(node, items);
  }

  /** `first` is its first key, if that has been read. */
  private mapping(
    column: number,
    start: number,
    properties: Properties | undefined,
    first?: YamlNode,
  ): YamlNode {
    const { cursor, builder } = this;
    if (first?.kind === "collection") cursor.source.fail(REASONS.collectionKey, start);
    const node = builder.open(start, properties);
    const pairs = new Pairs(builder);
    do {
      this.refuseTab(start);
      if (!first && cursor.atMark(QUESTION)) this.explicitPair(column, pairs);
      else {
        const key = first ?? this.content(column, readProperties(cursor, this.prefixes));
        if (!this.atColon()) this.misaligned(start);
        this.checkKey(key, start);
        pairs.key(key);
        cursor.at++;
        pairs.value(this.block(column, "key"));
      }
      first = undefined;
      start = cursor.at;
    } while (cursor.indent === column);
    if (cursor.indent > column) this.misaligned(start);
    return builder.close(node, pairs.mapping());
  }

  private explicitPair(column: number, pairs: Pairs): void {
    const { cursor } = this;
    cursor.at++;
    pairs.key(this.block(column, "mark"));
    if (cursor.indent !== column || !cursor.atMark(COLON)) return pairs.value(this.nothing());
    this.refuseTab(cursor.at++);
    pairs.value(this.block(column, "mark"));
  }

  /** Anything but an indented list or mapping. `parent` is undefined inside brackets. */
  private content(parent: number | undefined, own?: Properties, above?: Properties): YamlNode {
    const { cursor } = this;
    const start = cursor.at;
    switch (cursor.text[start]) {
      case "[":
      case "{":
        return this.flow(joined(cursor, above, own));
      case "'":
      case '"':
        return nodeOf("quoted", readQuoted(cursor), start, cursor.at, own);
      case "*":
        return nodeOf(
          "alias",
          cursor.take(ALIAS)?.[1] ?? cursor.fail(REASONS.aliasName),
          start,
          cursor.at,
          own,
        );
      case "|":
      case ">":
        if (parent === undefined) return cursor.fail(REASONS.reserved);
        return nodeOf("quoted", readBlockScalar(cursor, parent), start, cursor.at, own);
      case "%":
        return cursor.fail(start === cursor.lineStart ? REASONS.directive : REASONS.reserved);
      case ",":
      case "]":
      case "}":
        return parent === undefined ? this.nothing(own) : cursor.fail(REASONS.reserved);
      case "@":
      case "`":
        return cursor.fail(REASONS.reserved);
      case "-":
      case "?":
        if (isBlank(cursor.code(start + 1)))
          cursor.fail(parent === undefined ? REASONS.comma : REASONS.misaligned);
    }
    return nodeOf("plain", readPlain(cursor, parent ?? END, parent === undefined), start, cursor.at, own);
  }

  /** `[...]` or `{...}`. As in Salt, its later lines may start in any column. */
  private flow(properties: Properties | undefined): YamlNode {
    const { cursor, builder } = this;
    const start = cursor.at++;
    const node = builder.open(start, properties);
    const pairs = cursor.text[start] === "{" ? new Pairs(builder) : undefined;
    const closer = pairs ? "}" : "]";
    const items: Value[] = [];
    for (this.skipInFlow(start); cursor.text[cursor.at] !== closer; this.skipInFlow(start)) {
      if (",]}".includes(cursor.text[cursor.at]!)) cursor.fail(REASONS.comma);
      if (pairs) this.flowEntry(start, pairs);
      else {
        builder.enter(items.length, cursor.at);
        items.push(builder.leave(this.flowEntry(start)));
      }
      if (cursor.code() === COMMA) cursor.at++;
      else if (cursor.text[cursor.at] !== closer) this.failInFlow(start);
    }
    cursor.at++;
    return builder.close(node, pairs ? pairs.mapping() : items);
  }

  /** Adds a pair to `pairs`, or without them gives a list's item, which may be a mapping of one pair. */
  private flowEntry(opener: number, pairs?: Pairs): YamlNode {
    const { cursor, builder } = this;
    const start = cursor.at;
    const isExplicit =
      cursor.code() === QUESTION && (cursor.atMark(QUESTION) || isFlowMark(cursor.code(start + 1)));
    if (isExplicit) cursor.at++;
    const key = this.flowNode(opener);
    const hasColon = cursor.code() === COLON;
    if (!pairs && !hasColon && !isExplicit) return key;
    if (!pairs && !isExplicit) this.checkKey(key, start, opener);
    const node = pairs ? key : builder.open(start, undefined);
    const target = pairs ?? new Pairs(builder);
    target.key(key);
    if (hasColon) cursor.at++;
    const value = hasColon ? this.flowNode(opener) : this.nothing();
    if (cursor.code() === COLON) this.failInFlow(opener);
    target.value(value);
    return pairs ? node : builder.close(node, target.mapping());
  }

  private flowNode(opener: number): YamlNode {
    let properties: Properties | undefined;
    this.skipInFlow(opener);
    for (let more; (more = readProperties(this.cursor, this.prefixes)); this.skipInFlow(opener))
      properties = joined(this.cursor, properties, more);
    const node = this.content(undefined, properties);
    this.skipInFlow(opener);
    return node;
  }

  private skipInFlow(opener: number): void {
    const { cursor } = this;
    cursor.skip();
    if (cursor.indent === END) cursor.source.fail(REASONS.openBracket, opener);
  }

  private failInFlow(opener: number): never {
    this.refuseUnclosed(opener);
    return this.cursor.fail(REASONS.comma);
  }

  /** A bracket that is never closed shows as a missing comma or as a key of several lines, far from the cause. */
  private refuseUnclosed(opener: number): void {
    const { cursor } = this;
    let depth = 0;
    for (const [mark] of cursor.text.slice(opener).matchAll(BRACKETS)) {
      if (mark === "[" || mark === "{") depth++;
      else if ((mark === "]" || mark === "}") && --depth === 0) return;
    }
    cursor.source.fail(REASONS.openBracket, opener);
  }

  /** A quote that is left open runs on to the next one, and the text after that is then at fault. */
  private failAfter({ kind, start, end }: YamlNode): never {
    const { cursor } = this;
    if (kind === "quoted" && cursor.lineEnd(start) < end) cursor.fail(REASONS.runawayQuote, start);
    return cursor.fail(REASONS.afterValue);
  }

  private nothing(properties?: Properties): YamlNode {
    return nodeOf("plain", "", properties?.start ?? this.cursor.at, this.cursor.at, properties);
  }

  private atAnyMark(): boolean {
    const code = this.cursor.code();
    return (code === DASH || code === QUESTION || code === COLON) && this.cursor.atMark(code);
  }

  private atColon(): boolean {
    const { cursor } = this;
    cursor.at = cursor.afterGap(cursor.at);
    return cursor.atMark(COLON);
  }

  /** For a key with no `?` before it. The cursor is at its colon. `opener` is the bracket that it stands in. */
  private checkKey(key: YamlNode, start: number, opener?: number): void {
    const { cursor } = this;
    if (key.kind === "collection" || isNothing(key)) return;
    if (cursor.at - start > LONGEST_KEY) cursor.fail(REASONS.longKey, start);
    for (let at = start; at < cursor.at; at++) {
      if (cursor.text[at] !== "\n") continue;
      if (opener !== undefined) this.refuseUnclosed(opener);
      cursor.fail(REASONS.multilineKey, start);
    }
  }

  private refuseTab(start: number): void {
    const { cursor } = this;
    let at = start - 1;
    while (at >= 0 && cursor.code(at) === SPACE) at--;
    if (at >= 0 && cursor.code(at) === TAB) cursor.fail(REASONS.tab, start);
  }

  private misaligned(start: number): never {
    this.refuseTab(start);
    this.cursor.fail(REASONS.misaligned, start);
  }
}
