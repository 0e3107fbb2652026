// What else a device changes at a command.
import { getOrCreate } from "../../../base/maps.ts";
import { firstMatch, matches, meaningOf } from "../tree/contexts.ts";
import type { EffectRule } from "../tree/contexts.ts";
import { ConfigList } from "../tree/list.ts";
import { ConfigNode } from "../tree/node.ts";

type Groups = Record<string, string | undefined>;

/** Removes the lines that go with a negated one. Says whether there were any. */
export function cascade(section: ConfigNode, command: string): boolean {
  const words = firstMatch(section.context.cascades, command)?.slice(1).find(Boolean);
  return words !== undefined && removeEverywhere(section, words);
}

/** Gives the lines that were removed: those that begin with these words. */
export function removeAll(
  section: ConfigNode,
  words: string,
  only?: (node: ConfigNode) => boolean,
): ConfigNode[] {
  return section
    .startingWith(words)
    .filter((node) => only?.(node) !== false && section.delete(node) && !node.isHidden);
}

function removeEverywhere(section: ConfigNode, words: string): boolean {
  // A section that is not merely another view of the same peers, such as a VRF's, has its own.
  const views = section
    .sectionsHolding([words, `no ${words}`])
    .filter(({ context }) => context.cascades.length === 0);
  const within = views.filter((view) => removeEverywhere(view, words)).length > 0;
  removeAll(section, `no ${words}`);
  return removeAll(section, words).length > 0 || within;
}

/** A place where a rule applies, and what its patterns have matched. */
export interface EffectCase {
  path: ConfigNode[];
  groups: Groups;
}

/** The rules that apply to this line. Each is worked out once the caller has dealt with the one before. */
export function effectsOf(
  path: ConfigNode[],
  line: string,
  isWanted: (rule: EffectRule) => boolean,
): Iterable<[EffectRule, EffectCase[]]> {
  const { effects } = path.at(-1)!.context;
  return effects.some(isWanted) && matches(effects, line) ? applying(path, line, isWanted) : [];
}

function* applying(
  path: ConfigNode[],
  line: string,
  isWanted: (rule: EffectRule) => boolean,
): Generator<[EffectRule, EffectCase[]]> {
  for (const rule of path.at(-1)!.context.effects) {
    const found = isWanted(rule) && rule.match.exec(line);
    const cases = found ? casesOf(rule, path, { ...found.groups }) : [];
    if (cases.length > 0) yield [rule, cases];
  }
}

function casesOf(rule: EffectRule, from: ConfigNode[], first: Groups): EffectCase[] {
  let cases = [{ path: from.slice(0, Math.max(1, from.length - rule.up)), groups: first }];
  const narrow = (find: (known: EffectCase) => Found[], descends = false): void => {
    cases = cases.flatMap((known) =>
      find(known).map(([node, groups]) => ({ path: descends ? [...known.path, node] : known.path, groups })),
    );
  };
  const around = ({ path, groups }: EffectCase, source: string): Found[] =>
    path.flatMap((section) => linesLike(section, source, groups));
  for (const source of rule.within) narrow(({ groups }) => matching(from, source, groups));
  for (const [at, source] of rule.in.entries())
    narrow(({ path, groups }) => {
      const section = path.at(-1)!;
      if (rule.opens) openSection(section, fill(source, groups));
      // Of all sections of a kind, only those with a line for `each` count, and a config may have thousands.
      const isByEach = rule.each !== undefined && at === rule.in.length - 1 && !/\{|\(\?<\w/.test(source);
      const leads = isByEach ? leadsOf(rule.each!, groups) : undefined;
      return leads ? matching(section.holding(leads), source, groups) : linesLike(section, source, groups);
    }, true);
  if (rule.each !== undefined) narrow(({ path, groups }) => linesLike(path.at(-1)!, rule.each!, groups));
  for (const source of rule.when) narrow((known) => around(known, source));
  return cases.filter(
    (known) =>
      !rule.unless.some((source) => holds(known.path.at(-1)!, source, known.groups)) &&
      !rule.whenNot.some((source) => around(known, source).length > 0),
  );
}

/** Whether it has such a line, or one of its sections does. */
function holds(node: ConfigNode, source: string, groups: Groups, leads = leadsOf(source, groups)): boolean {
  if (linesLike(node, source, groups, leads).length > 0) return true;
  return (leads ? node.sectionsHolding(leads) : node.sections).some((inner) =>
    holds(inner, source, groups, leads),
  );
}

function openSection(parent: ConfigNode, line: string): void {
  const { key, opens } = meaningOf(parent.context, line);
  if (!parent.get(key)) parent.set(key, new ConfigNode(line, opens));
}

/** Makes a rule's `shows` and `hides`. A line that it both shows and hides only takes the place of its old value. */
export function reprint(
  { shows, hides }: EffectRule,
  { path, groups }: EffectCase,
): { set?: ConfigNode; replaced?: ConfigNode; removed: ConfigNode[]; isChange: boolean } {
  const section = path.at(-1)!;
  const old = new Map<string, ConfigNode | undefined>();
  for (const line of shows.map((template) => fill(template, groups))) {
    const { key, opens } = meaningOf(section.context, line.replace(/^no /, ""));
    old.set(key, section.get(key));
    if (section.get(key)?.line !== line) section.set(key, new ConfigNode(line, opens)).source = "typed";
  }
  for (const [node] of hides.flatMap((source) => linesLike(section, source, groups))) {
    if (!old.has(node.key)) old.set(node.key, node);
    section.delete(node);
  }
  const keys = [...old.keys()];
  const shown = keys.find((key) => section.get(key));
  return {
    ...(shown !== undefined && { set: section.get(shown), replaced: old.get(shown) }),
    removed: keys.flatMap((key) => (section.get(key) ? [] : (old.get(key) ?? []))),
    isChange: keys.some((key) => section.get(key) !== old.get(key)),
  };
}

const ONE_NAMED_GROUP = /^\(\?<\w+>((?:[^()]|\([^()]*\))*)\)$/;
/** Each is followed by a space, by the end, or by optional words that run to the end. */
const PLAIN_WORDS = /^(\(\?:no \)\?)?((?:(?:[\w-]+|\{[a-z]\w*\})(?: (?![?*])|$|(?=\(\?: [^()|]*\)\?$)))*)/;

interface Beginning {
  mayBeNegated: boolean;
  words: string;
}

/** By a rule's pattern. It is asked about for each line that the rule applies to. */
const beginnings = new Map<string, Beginning>();

type Found = [ConfigNode, Groups];

export function linesLike(
  section: ConfigNode,
  source: string,
  groups: Groups,
  leads = leadsOf(source, groups),
): Found[] {
  if (section.isEmpty) return [];
  // A list has no index of its entries.
  const nodes =
    leads && !(section instanceof ConfigList)
      ? leads.flatMap((lead) => section.startingWith(lead))
      : section.items;
  return matching(nodes, source, groups);
}

/** The words that a line must begin with to match, if the pattern shows any. */
function leadsOf(pattern: string, groups: Groups): string[] | undefined {
  const { mayBeNegated, words } = getOrCreate(beginnings, pattern, () => beginningOf(pattern));
  const lead = fill(words, groups).trimEnd();
  if (lead === "") return undefined;
  return mayBeNegated ? [lead, `no ${lead}`] : [lead];
}

function beginningOf(pattern: string): Beginning {
  const source = ONE_NAMED_GROUP.exec(pattern)?.[1] ?? pattern;
  const [, negation, words] = PLAIN_WORDS.exec(source)!;
  return { mayBeNegated: negation !== undefined, words: hasChoice(source) ? "" : words! };
}

/** Whether it has a `|` outside all brackets. */
function hasChoice(source: string): boolean {
  if (!source.includes("|")) return false;
  const outer = source.replace(/\([^()]*\)/g, "");
  return outer === source || hasChoice(outer);
}

function matching(nodes: readonly ConfigNode[], source: string, groups: Groups): Found[] {
  if (nodes.length === 0) return [];
  const pattern = new RegExp(`^(?:${fill(source, groups, (text) => text.replace(/\W/g, "\\$&"))})$`);
  return nodes.flatMap((node): Found[] => {
    const found = pattern.exec(node.line);
    return found ? [[node, { ...groups, ...found.groups }]] : [];
  });
}

/** `{one|other}` is the first of them that matched something. */
export function fill(template: string, groups: Groups, write = (text: string): string => text): string {
  if (!template.includes("{")) return template;
  return template.replace(/\{([a-z][\w|]*)\}/g, (place, choices: string) => {
    const names = choices.split("|");
    return names[0]! in groups ? write(names.map((name) => groups[name]).find(Boolean) ?? "") : place;
  });
}
