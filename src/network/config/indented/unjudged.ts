// For commands that are worked out with no device: nothing is read back, so what the rules cannot tell stays open.
import { append } from "../../../base/maps.ts";
import { meaningOf } from "../tree/contexts.ts";
import type { Difference } from "../tree/diff.ts";
import { isNumbered } from "../tree/list-partners.ts";
import { ConfigList } from "../tree/list.ts";
import type { ListEntry } from "../tree/list.ts";
import { sectionAt } from "../tree/node.ts";
import type { ConfigNode } from "../tree/node.ts";
import { planCommands } from "./commands.ts";
import { isAddress, leadOf } from "./likeness.ts";
import type { ConfigTree } from "./parse.ts";
import { isDefault } from "./predict.ts";
import type { ConfigStep } from "./step.ts";

const placeOf = (path: ConfigNode[], text: string): string =>
  [...path.map(({ line }) => line), text].join("\n");

/** Lines that have the same may be one setting to the device. Undefined where the rules say that a line is not. */
function settingOf({ context }: ConfigNode, line: string): string | undefined {
  const { kind, stem } = meaningOf(context, line);
  if (kind !== "unknown" && kind !== "many") return undefined;
  const addresses = line.split(" ").filter(isAddress);
  if (kind === "unknown") return [leadOf(line), ...addresses].join(" ");
  return addresses.length > 0 ? [stem, ...addresses].join(" ") : undefined;
}

/** An old line that a new one may overwrite is removed before it, since afterwards that could remove the new one. */
export function planUnjudged(from: ConfigTree, to: ConfigNode): ConfigStep[] {
  const steps = planCommands(from, to);
  if (!steps.some(({ isTentative }) => isTentative)) return steps;
  const added = new Set<string>();
  for (const { effects } of steps)
    for (const { path, set } of effects) {
      const setting = set && settingOf(path.at(-1)!, set.line);
      if (setting !== undefined) added.add(placeOf(path, setting));
    }
  return planCommands(from, to, (path, node) => {
    const section = path.at(-1)!;
    const setting = node.isEmpty && !sectionAt(to, path)?.same(node) && settingOf(section, node.line);
    return typeof setting === "string" && added.has(placeOf(path, setting));
  });
}

/** Only a section with rules of its own has defaults. */
export function hasNewSection(before: ConfigNode | undefined, after: ConfigNode): boolean {
  return !before || after.sections.some((section) => hasNewSection(before.get(section.key), section));
}

/** A new section gets the lines that its text has and a device would not show, since it may not start out with them. */
export function keepDefaults(path: ConfigNode[], before: ConfigNode | undefined, written: ConfigNode): void {
  const section = path.at(-1)!;
  for (const node of written.items) {
    if (node.isGroup) continue;
    const own = section.get(node.key);
    const isSetting = (): boolean => meaningOf(section.context, node.line.slice(3)).kind === "single";
    if (own && !node.isEmpty) keepDefaults([...path, own], before?.get(node.key), node);
    else if (!own && !before && (node.line.startsWith("no ") ? isSetting() : isDefault(path, node.line)))
      section.adopt(node);
  }
}

/** A remark is removed by its text, which may name another. */
function unsureRemarks(list: ConfigList, differences: Difference[]): Set<string> {
  const gone = new Set(differences.map(({ before }) => before));
  const staying = new Set(list.items.filter((entry) => !gone.has(entry)).map(({ line }) => line));
  const isUnsure = (entry: ListEntry): boolean =>
    !isNumbered(entry) && gone.has(entry) && staying.has(entry.line);
  const lead = "The list has this remark more than once, and only the device knows which one it removes";
  return new Set(list.items.filter(isUnsure).map(({ line }) => `${lead}: ${line}`));
}

/** Sentences on the lines of a load whose effect is a guess. */
export function guessesIn(
  before: ConfigNode,
  after: ConfigNode,
  all: Difference[],
  isMerge: boolean,
): string[] {
  const notes: string[] = [];
  const visit = (section: ConfigNode | undefined, target: ConfigNode, differences: Difference[]): void => {
    let settings: Map<string | undefined, ConfigNode[]> | undefined;
    for (const { before: old, after: node, within } of differences) {
      if (old instanceof ConfigList && node) notes.push(...unsureRemarks(old, within));
      if (!node || node.isGroup) continue;
      if (within.length > 0) visit(old, node, within);
      else if (node.source === "guessed")
        notes.push(
          `Only the device knows what this removes, so the undo does not take it back: ${node.shown}`,
        );
      else if (isMerge && section && !old && meaningOf(section.context, node.line).kind === "unknown") {
        if (!settings) {
          settings = new Map();
          for (const each of section.items) append(settings, settingOf(section, each.line), each);
        }
        const [rival, other] = settings.get(settingOf(section, node.line)) ?? [];
        if (rival && !other && target.same(rival))
          notes.push(
            `The diff and the undo assume that this line stays, but a new one may replace it: ${rival.shown}`,
          );
      }
    }
  };
  visit(before, after, all);
  return [...new Set(notes)];
}
