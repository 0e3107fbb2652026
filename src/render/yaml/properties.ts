// Anchors and tags, and the directives that give tags their prefixes.
import { resultOrUndefined } from "../../base/errors.ts";
import { END } from "./cursor.ts";
import type { Cursor } from "./cursor.ts";
import { REASONS } from "./reasons.ts";
import { STANDARD_PREFIX } from "./scalar.ts";

export interface Properties {
  start: number;
  anchor: string | undefined;
  /** In full, as `tag:yaml.org,2002:int` or `!env`. */
  tag: string | undefined;
}

/** What each handle of a tag, such as `!!`, stands for. */
export type Prefixes = ReadonlyMap<string, string>;

const AMPERSAND = 38;
const EXCLAMATION = 33;
const ANCHOR = /&([\w-]+)(?=[ \t\n,\]}]|$)/y;
const TAG = /(?:!<([^ \t\n>]+)>|(!(?:[\w-]*!)?)([\w#;/?:@&=+$.~*'()%!-]*))(?=[ \t\n,\]}]|$)/y;
const DIRECTIVE = /%(?:YAML[ \t]+\d+\.\d+|TAG[ \t]+(\S+)[ \t]+(\S+))(?=[ \t\n])/y;

/** Reads up to the document's `---`, if it has one. */
export function readDirectives(cursor: Cursor): Prefixes {
  const prefixes = new Map<string, string>().set("!", "!").set("!!", STANDARD_PREFIX);
  cursor.skip();
  const start = cursor.at;
  while (cursor.at === cursor.lineStart && cursor.text[cursor.at] === "%") {
    const [, handle, prefix] = cursor.take(DIRECTIVE) ?? cursor.source.fail(REASONS.directive, cursor.at);
    if (handle && prefix) prefixes.set(handle, prefix);
    cursor.skip();
  }
  if (cursor.indent === END && cursor.text.startsWith("---", cursor.at)) {
    cursor.at += 3;
    cursor.indent = 0;
  } else if (cursor.at > start) cursor.source.fail(REASONS.directive, start);
  return prefixes;
}

/** Those that stand here, on one line. */
export function readProperties(cursor: Cursor, prefixes: Prefixes): Properties | undefined {
  let properties: Properties | undefined;
  for (let code = cursor.code(); code === AMPERSAND || code === EXCLAMATION; code = cursor.code()) {
    const start = cursor.at;
    const tag =
      code === EXCLAMATION ? (readTag(cursor, prefixes) ?? cursor.fail(REASONS.tag, start)) : undefined;
    const anchor = tag
      ? undefined
      : (cursor.take(ANCHOR) ?? cursor.source.fail(REASONS.anchorName, start))[1];
    properties = joined(cursor, properties, { start, anchor, tag });
    cursor.at = cursor.afterGap(cursor.at);
  }
  return properties;
}

export function joined(cursor: Cursor, first?: Properties, second?: Properties): Properties | undefined {
  if (!first || !second) return first ?? second;
  if ((first.anchor && second.anchor) || (first.tag && second.tag))
    cursor.fail(REASONS.properties, second.start);
  return { start: first.start, anchor: first.anchor ?? second.anchor, tag: first.tag ?? second.tag };
}

function readTag(cursor: Cursor, prefixes: Prefixes): string | undefined {
  const [, verbatim, handle = "", name = ""] = cursor.take(TAG) ?? [];
  const prefix = prefixes.get(handle);
  return verbatim ?? (prefix && resultOrUndefined(() => prefix + decodeURIComponent(name)));
}
