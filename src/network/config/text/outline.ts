// Config read by its indentation alone, as Salt's iosconfig does. It knows no platform's rules, so it predicts no change.
import { unifiedDiff } from "../../../base/diff.ts";
import { CommandError } from "../../../base/errors.ts";
import { pythonRegex, withRegexLimit } from "../../../base/regex/index.ts";
import { learnFromConfig } from "../../../base/secrets/masker.ts";
import { groupBy } from "../../../base/maps.ts";
import { entries, mapping, own } from "../../../base/values/value.ts";
import type { Mapping, Scalar, Value } from "../../../base/values/value.ts";

interface Line {
  /** With its indentation. */
  text: string;
  children: Line[];
}

const DEEPEST = 100;

/** `all` has the comments too, which are in no section. */
function outlineOf(config: string): { top: Line[]; all: Line[] } {
  // Taken out of its section, a line may no longer show that it holds a secret.
  learnFromConfig(config);
  const [top, all]: [Line[], Line[]] = [[], []];
  const open: { indent: number; line: Line }[] = [];
  for (const text of config.split(/\r\n?|\n/)) {
    const indent = text.search(/\S/);
    if (indent < 0) continue;
    const line = { text, children: [] };
    all.push(line);
    if (text[indent] === "!") continue;
    while ((open.at(-1)?.indent ?? -1) >= indent) open.pop();
    (open.at(-1)?.line.children ?? top).push(line);
    if (open.push({ indent, line }) > DEEPEST)
      throw new CommandError(`the config is indented more than ${DEEPEST} levels deep`);
  }
  return { top, all };
}

/** Each line as a key, with the lines under it as its value. Sections of one name become one. */
export function treeOf(config: string, withTags = false): Mapping {
  const level = (lines: Line[], isTop = false): Mapping => {
    const pairs = [...groupBy(lines, ({ text }) => text.trimStart())].map(([key, same]): [string, Value] => [
      key,
      level(same.flatMap(({ children }) => children)),
    ]);
    if (!withTags) return mapping(pairs);
    const last = lines.at(-1)?.text.trimStart();
    if (last !== undefined) pairs.unshift(["#list", []], ["#text", last]);
    return mapping(isTop ? pairs : [...pairs, ["#standalone", true]]);
  };
  return level(outlineOf(config).top, true);
}

export function textOf(tree: Mapping, indent = ""): string {
  return entries(tree)
    .map(([line, under]) => `${indent}${String(line)}\n${textOf(under as Mapping, `${indent} `)}`)
    .join("");
}

export async function diffText(before: Mapping, after: Mapping): Promise<string> {
  const hunks = await unifiedDiff(textOf(before), textOf(after));
  if (hunks === undefined)
    throw new CommandError("the configs differ too much for a diff of their text; use netconfig.compare");
  return hunks && `--- \n+++ \n${hunks}`;
}

/** What only one of them has, under `old` and `new`. A section that differs is on both sides. */
export function diffTree(before: Mapping, after: Mapping): Mapping {
  const isEmpty = (tree: Mapping): boolean => Object.keys(tree).length === 0;
  const isSame = (a: Mapping, b: Mapping): boolean =>
    Object.keys(a).length === Object.keys(b).length &&
    entries(a).every(([line, under]) => {
      const theirs = own(b, line) as Mapping | undefined;
      return theirs !== undefined && isSame(under as Mapping, theirs);
    });
  const beyond = (tree: Mapping, other: Mapping): Mapping =>
    mapping(
      entries(tree).flatMap(([line, under]): [Scalar, Value][] => {
        const theirs = own(other, line) as Mapping | undefined;
        if (!theirs) return [[line, under]];
        return isSame(under as Mapping, theirs) ? [] : [[line, beyond(under as Mapping, theirs)]];
      }),
    );
  const sides = Object.entries({ old: beyond(before, after), new: beyond(after, before) });
  return mapping(sides.filter(([, side]) => !isEmpty(side)));
}

/** The lines that match `parent`, each with those directly under it that match `child`. */
export function findLines(
  config: string,
  parent: string,
  child = "",
): { text: string; children: string[] }[] {
  const [isParent, isChild] = [pythonRegex(parent), pythonRegex(child)];
  const { all } = outlineOf(config);
  return withRegexLimit(() =>
    all
      .filter(({ text }) => isParent.test(text))
      .map(({ text, children }) => ({
        text,
        children: children.map((line) => line.text).filter((line) => isChild.test(line)),
      })),
  );
}
