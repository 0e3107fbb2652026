// A config as a device prints it, and back.
import { CommandError } from "../../../base/errors.ts";
import { getOrCreate } from "../../../base/maps.ts";
import { matches, meaningOf } from "../tree/contexts.ts";
import type { ConfigContext, EffectRule, ListRule, Meaning } from "../tree/contexts.ts";
import { ConfigList } from "../tree/list.ts";
import { ConfigNode } from "../tree/node.ts";
import type { FreeText } from "../tree/node.ts";
import { effectsOf, fill } from "./effects.ts";
import { editRange } from "./ranges.ts";
import type { IndentedRules } from "./rules.ts";
import { spell, Speller } from "./spell.ts";
import type { SpeltCommand } from "./spell.ts";
import { linesWith, MAX_DEPTH, statementsOf } from "./text.ts";

export interface ConfigTree {
  root: ConfigNode;
  rules: IndentedRules;
  /** The kinds of list that this device prints without their numbers. */
  bare: Set<ListRule>;
  speller: Speller;
}

export function treeOf(root: ConfigNode, rules: IndentedRules, speller = new Speller(rules)): ConfigTree {
  return { root, rules, bare: new Set(), speller };
}

/** Indentation alone gives the hierarchy, and no line is lost. */
export function parseConfig(text: string, rules: IndentedRules, speller?: Speller): ConfigTree {
  const tree = treeOf(new ConfigNode("", rules.contexts), rules, speller);
  const open = [{ nodes: [tree.root], indent: -1 }];
  for (const { text: shown, indent, number, free, isComment } of statementsOf(text, rules)) {
    if (isComment || (indent === 0 && shown === rules.end) || matches(rules.exits, shown)) continue;
    while (open.at(-1)!.indent >= indent) open.pop();
    if (open.length > MAX_DEPTH)
      throw new CommandError(`line ${number} is nested more than ${MAX_DEPTH} deep`);
    const parents = open.at(-1)!.nodes;
    const commands = tree.speller.commandsIn(shown, parents[0]!.context);
    let nodes: ConfigNode[] | undefined;
    for (const parent of parents)
      for (const command of commands) {
        const node = place(tree, parent, command, commands.length > 1 ? command.line : shown, free);
        if (node && !nodes?.push(node)) nodes = [node];
      }
    if (nodes) open.push({ nodes, indent });
  }
  addImplied(tree);
  return tree;
}

const isImplied = ({ implied }: EffectRule): boolean => implied;

/** Gives a whole config the lines that are in effect whether the device shows them or not. */
export function addImplied(tree: ConfigTree, path = [tree.root]): void {
  const section = path.at(-1)!;
  for (const { line } of section.context.effects.some(isImplied) ? section.items : [])
    for (const [{ then }, cases] of effectsOf(path, line, isImplied))
      for (const { path: where, groups } of cases)
        for (const text of then.map((command) => fill(command, groups))) {
          const parent = where.at(-1)!;
          const command = spell(text, parent.context, tree.rules);
          const section = passesOn(parent, command) ? receiverIn(parent) : parent;
          const isShown =
            section.get(command.line)?.line === command.line ||
            section.startingWith(command.line).some((each) => each.line === command.line);
          const node = isShown ? undefined : place(tree, parent, command, text, undefined);
          if (node?.written) node.written = "nowhere";
        }
  for (const inner of section.sections) addImplied(tree, [...path, inner]);
}

/** Some commands are typed in a section and shown in one under it, as BGP's are in its IPv4 family. */
export function passesOn(parent: ConfigNode, typed: SpeltCommand): boolean {
  const { context } = parent;
  if (!context.passesTo) return false;
  const { key, opens } = receiverOf(context);
  if (context.passesTo.ifPresent ? !parent.get(key) : typed.in(context).isDescribed) return false;
  return opens !== undefined && typed.in(opens).isDescribed;
}

const receivers = new WeakMap<ConfigContext, Meaning>();

const receiverOf = (context: ConfigContext): Meaning =>
  getOrCreate(receivers, context, () => meaningOf(context, context.passesTo!.section));

/** The section that `passesOn` means. It is made if need be. */
export function receiverIn(parent: ConfigNode): ConfigNode {
  const { section } = parent.context.passesTo!;
  const { key, opens } = receiverOf(parent.context);
  return parent.get(key) ?? parent.set(key, new ConfigNode(section, opens));
}

function place(
  tree: ConfigTree,
  parent: ConfigNode,
  spelt: SpeltCommand,
  shown: string,
  free: FreeText | undefined,
): ConfigNode | undefined {
  const { context } = parent;
  const typed = spelt.in(context);
  const { verb, command, line, member } = typed;
  if (context.passesTo?.ifPresent === false && passesOn(parent, typed)) {
    const node = place(tree, receiverIn(parent), typed, shown, free);
    if (node) node.written = "outer";
    return node;
  }
  const listed = verb ? undefined : typed.listed;
  if (listed?.text !== undefined) {
    const list = ConfigList.of(parent, listed, tree.bare);
    return void list.adopt(list.entry(listed.seq, listed.text, shown));
  }
  const { key, opens, stem } = typed.meaning;
  const earlier = parent.get(key);
  const range = matches(context.ranges, line) && editRange(stem, command, earlier?.line);
  if (range) return parent.set(key, new ConfigNode(range));
  const node = new ConfigNode(line, opens, shown);
  node.key = key;
  node.free = free;
  node.member = member;
  if (!earlier || matches(context.repeated, command)) return parent.set(key, node);
  return parent.same(node) ?? parent.setBeside(key, node);
}

/** Whether all its lines are written in the section around it. */
export const isFlat = (node: ConfigNode): boolean =>
  node.context.hiddenIfEmpty && !node.isEmpty && node.items.every(({ written }) => written !== undefined);

export function printConfig(root: ConfigNode): string {
  const lines: string[] = [];
  const print = (section: ConfigNode, indent: string): void => {
    for (const node of section.items) {
      if (node.isHidden || node.source === "guessed" || node.written === "nowhere") continue;
      if (isFlat(node)) {
        print(node, indent);
        continue;
      }
      if (!node.isGroup) for (const line of linesWith(node.shown, node.free, indent)) lines.push(line);
      if (!node.isEmpty) print(node, node.isGroup ? indent : `${indent} `);
      if (node.context.closer !== undefined) lines.push(indent + node.context.closer);
    }
  };
  print(root, "");
  return `${lines.join("\n")}\n`;
}
