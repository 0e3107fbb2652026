// A numbered list can be typed as lines or as a section, and each release shows only one of the two.
import { meaningOf } from "../tree/contexts.ts";
import { ConfigList, sectionFor } from "../tree/list.ts";
import type { ConfigNode } from "../tree/node.ts";

/** `now`, with the entries that were typed in one form and are shown in the other where they were predicted. */
export function withListsAsTyped(now: ConfigNode, before: ConfigNode, predicted: ConfigNode): ConfigNode {
  let root = now;
  const own = (): ConfigNode => (root === now ? (root = now.clone()) : root);
  const pairsIn = (config: ConfigNode): [ConfigList, string][] =>
    config.items.flatMap((list) => {
      const line = list instanceof ConfigList ? sectionFor(list.rule, list.line) : undefined;
      return line === undefined ? [] : [[list as ConfigList, meaningOf(config.context, line).key]];
    });
  for (const [typed, key] of pairsIn(predicted)) {
    if (!now.get(key) || now.get(typed.key) || predicted.get(key)) continue;
    const section = own().get(key)!;
    root.delete(section);
    root.adopt(filled(typed, section.items.find(isList)?.items ?? []));
  }
  for (const [shown, key] of pairsIn(now)) {
    const section = predicted.get(key);
    const typed = section?.items.find(isList);
    if (!typed || now.get(key)) continue;
    const [list, earlier] = [own().get(shown.key) as ConfigList, before.get(shown.key)];
    const entries = list.items.filter(
      (entry) => !earlier?.same(entry) || typed.withText(entry.line).length > 0,
    );
    for (const entry of entries) if (!earlier?.same(entry)) list.delete(entry);
    root.adopt(section!.with([filled(typed, entries)]));
  }
  return root;
}

const isList = (node: ConfigNode): node is ConfigList => node instanceof ConfigList;

/** A list like `typed` that has these entries, under the numbers that they were typed with. */
function filled(typed: ConfigList, entries: readonly ConfigNode[]): ConfigList {
  const list = typed.with() as ConfigList;
  for (const { line } of entries) list.adopt(typed.withText(line)[0]?.with() ?? list.entry(undefined, line));
  return list;
}
