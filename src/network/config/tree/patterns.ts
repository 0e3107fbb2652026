// Tries a line on a list of rules. Most lines match none, which one expression finds out several times as fast as a loop.
import { groupBy } from "../../../base/maps.ts";

type Rule = RegExp | { match: RegExp };

const patternOf = (rule: Rule): RegExp => ("match" in rule ? rule.match : rule);
const unions = new WeakMap<readonly Rule[], RegExp[]>();

export function matches(rules: readonly Rule[], text: string): boolean {
  if (rules.length === 0) return false;
  for (const union of unions.get(rules) ?? unionsOf(rules)) if (union.test(text)) return true;
  return false;
}

export function firstRule<T extends Rule>(
  rules: readonly T[],
  text: string,
): { rule: T; match: RegExpExecArray } | undefined {
  if (!matches(rules, text)) return undefined;
  for (const rule of rules) {
    const match = patternOf(rule).exec(text);
    if (match) return { rule, match };
  }
  return undefined;
}

export const firstMatch = (rules: readonly Rule[], text: string): RegExpExecArray | undefined =>
  firstRule(rules, text)?.match;

/** The anchored patterns stand apart, and a leading look-behind is consumed: else each is tried at every character. */
function unionsOf(rules: readonly Rule[]): RegExp[] {
  const patterns = rules.map(patternOf).map(({ source, flags }) => {
    // A reference counts the groups before it.
    const isAlone = /\\[1-9k]/.test(source);
    const plain = isAlone ? source : source.replace(/(?<!\\)\(\?<\w+>|^\(\?<=/g, "(?:");
    return { source: plain, flags: flags.replace(/[dg]/g, ""), isAlone };
  });
  const kinds = groupBy(patterns, (each) =>
    each.isAlone ? each : `${each.flags} ${/^(?:\(\?:)?\^/.test(each.source)}`,
  );
  const found = [...kinds.values()].map(
    (kind) => new RegExp(kind.map(({ source }) => source).join("|"), kind[0]!.flags),
  );
  unions.set(rules, found);
  return found;
}
