// The one comparison of two configs.
import { append } from "../../../base/maps.ts";
import { sequenceOf } from "./contexts.ts";
import type { ConfigContext } from "./contexts.ts";
import { ConfigList } from "./list.ts";
import { listPartners } from "./list-partners.ts";
import { longestRise } from "./longest-rise.ts";
import type { ConfigNode } from "./node.ts";

/** A line that goes, comes or gets another value, or a section that stays and has such lines `within`. */
export interface Difference {
  before?: ConfigNode;
  after?: ConfigNode;
  /** It has another place in a section whose order counts. */
  isMoved?: boolean;
  within: Difference[];
}

/** One line of a difference, as plain data. */
export interface ConfigEdit {
  /** The lines of the sections that it is in. */
  path: string[];
  sign: "-" | "+";
  line: string;
  /** Of a line that gives a setting another value: the line that it takes the place of. */
  replaces?: string;
}

type Pair = Omit<Difference, "within">;
type Nodes = readonly ConfigNode[];

/** What differs under two nodes: first what is gone, then the rest in its new order. Empty if nothing does. */
export function diffTrees(from: ConfigNode | undefined, to: ConfigNode | undefined): Difference[] {
  const differences: Difference[] = [];
  const old = visible(from);
  const fresh = visible(to);
  const isList = from instanceof ConfigList;
  const isPaired = new Array<boolean>(old.length).fill(false);
  const partners =
    !from || !to
      ? []
      : isList
        ? listPartners(from, to as ConfigList)
        : partnersIn(from, old, fresh, isPaired);
  if (isList) number(old);
  if (isList) for (const partner of partners) if (partner) isPaired[partner.position] = true;
  const moved = !to || old.length < 2 || isList ? undefined : movedOf(to.context, partners);
  for (let at = 0; at < old.length; at++) {
    if (isPaired[at]) continue;
    const within = differencesUnder(old[at], undefined) ?? [];
    differences.push({ before: old[at], after: undefined, isMoved: undefined, within });
  }
  for (let at = 0; at < fresh.length; at++) {
    const before = partners[at];
    const after = fresh[at]!;
    const isMoved = (before && moved?.has(before)) || undefined;
    const inner = differencesUnder(before, after);
    if (inner || !before || isMoved || !before.isSameLine(after))
      differences.push({ before, after, isMoved, within: inner ?? [] });
  }
  return differences;
}

/** Undefined if nothing differs. */
function differencesUnder(
  before: ConfigNode | undefined,
  after: ConfigNode | undefined,
): Difference[] | undefined {
  if (before && after ? before === after || before.hasSameLines(after) : (before ?? after)!.isEmpty)
    return undefined;
  const differences = diffTrees(before, after);
  return differences.length > 0 ? differences : undefined;
}

/** Two configs without the top-level sections that they have in common. */
export function changedParts(from: ConfigNode, to: ConfigNode): [ConfigNode, ConfigNode] {
  const part = (root: ConfigNode, other: ConfigNode): ConfigNode => {
    const same = sameLinesIn(other, other.items, root.items);
    return root.with(root.items.filter((node, at) => same[at]?.hasSameLines(node) !== true));
  };
  return [part(from, to), part(to, from)];
}

/** False for a section that only has differences within. */
export function changesLine({ before, after, isMoved }: Pair): boolean {
  return !before || !after || isMoved === true || !before.isSameLine(after);
}

/** The differences that `keeps` says yes to, each under its parents. It is asked about changed lines only. */
export function filterDifferences(
  differences: Difference[],
  keeps: (difference: Difference, parents: Difference[]) => boolean,
  parents: Difference[] = [],
): Difference[] {
  return differences.flatMap((difference): Difference[] => {
    const { before, after } = difference;
    const isKept = changesLine(difference) && !(after ?? before)!.isGroup && keeps(difference, parents);
    const within =
      difference.within.length === 0
        ? []
        : filterDifferences(difference.within, keeps, [...parents, difference]);
    if (isKept) return [{ ...difference, within }];
    if (within.length === 0) return [];
    return [
      {
        before,
        after: before && after && changesLine(difference) ? before.with(after.items) : (after ?? before),
        within,
      },
    ];
  });
}

export function editsOf(
  differences: Difference[],
  path: string[] = [],
  edits: ConfigEdit[] = [],
): ConfigEdit[] {
  const textOf = ({ shown, free }: ConfigNode): string => [shown, ...(free?.lines ?? [])].join("\n");
  for (const difference of differences) {
    const { before, after, within } = difference;
    const node = (after ?? before)!;
    if (changesLine(difference) && !node.isGroup) {
      if (before) edits.push({ path, sign: "-", line: textOf(before) });
      if (after)
        edits.push({ path, sign: "+", line: textOf(after), ...(before && { replaces: textOf(before) }) });
    }
    if (within.length > 0) editsOf(within, node.isGroup ? path : [...path, node.shown], edits);
  }
  return edits;
}

function number(nodes: Nodes): void {
  for (let at = 0; at < nodes.length; at++) nodes[at]!.position = at;
}

/** For each of `nodes`, the child of `section` that has its line. That is mostly the next of `children`. */
function sameLinesIn(section: ConfigNode, children: Nodes, nodes: Nodes): (ConfigNode | undefined)[] {
  number(children);
  let next = 0;
  return nodes.map((node) => {
    const same = section.same(node, next >= 0 && next < children.length ? children[next] : undefined);
    if (same) next = same.position + 1;
    return same;
  });
}

/** For each line, the one that is the same, or else the one whose value it replaces. */
function partnersIn(
  from: ConfigNode,
  old: Nodes,
  fresh: Nodes,
  isPaired: boolean[],
): (ConfigNode | undefined)[] {
  const partners = sameLinesIn(from, old, fresh).map((same) => (same?.isHidden ? undefined : same));
  for (const same of partners) if (same) isPaired[same.position] = true;
  for (let at = partners.indexOf(undefined); at >= 0; at = partners.indexOf(undefined, at + 1)) {
    const other = from.same(fresh[at]!) ?? from.get(fresh[at]!.key);
    if (!other || other.isHidden || isPaired[other.position]) continue;
    isPaired[other.position] = true;
    partners[at] = other;
  }
  return partners;
}

/** `partners` has the old lines in their new order. */
function movedOf(context: ConfigContext, partners: (ConfigNode | undefined)[]): Set<ConfigNode> | undefined {
  if (!context.ordered && context.inTurn.length === 0) return undefined;
  const sequences = new Map<string, ConfigNode[]>();
  for (const node of partners) {
    const sequence = node && sequenceOf(context, node.line);
    if (sequence !== undefined) append(sequences, sequence, node!);
  }
  return new Set(
    [...sequences.values()].flatMap((nodes) => {
      const inPlace = longestRise(nodes.map(({ position }) => position));
      return nodes.filter((_, at) => !inPlace.has(at));
    }),
  );
}

function visible(node: ConfigNode | undefined): Nodes {
  const items = node?.items ?? [];
  return items.some((child) => child.isHidden) ? items.filter((child) => !child.isHidden) : items;
}
