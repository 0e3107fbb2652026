// Loads on an indented config: the tree that they predict, and the steps that would make it.
import { resultOrUndefined } from "../../../base/errors.ts";
import { matches, meaningOf } from "../tree/contexts.ts";
import { ConfigList } from "../tree/list.ts";
import type { ListEntry } from "../tree/list.ts";
import type { ConfigNode } from "../tree/node.ts";
import { writeNumbers } from "../tree/numbers.ts";
import { patchTree } from "../tree/patch.ts";
import type { Load } from "../applier.ts";
import { planCommands } from "./commands.ts";
import { parseConfig } from "./parse.ts";
import type { ConfigTree } from "./parse.ts";
import { Predictor } from "./predict.ts";
import type { KnownForms } from "./predict.ts";
import { rangeInParts } from "./ranges.ts";
import { keepLines, replacementOf } from "./replacement.ts";
import type { IndentedRules } from "./rules.ts";
import { runScript } from "./script.ts";
import { commandsIn } from "./spell.ts";
import { commandsOf } from "./step.ts";
import type { ConfigStep, LineEffect } from "./step.ts";

export class Projection {
  /** The end state. A load puts a new tree here, and leaves the old one as it is. */
  root: ConfigNode;
  steps: ConfigStep[] = [];
  /** A load has named the whole end state, and not only some lines. */
  isWhole = false;
  /** Lines that a `{from, to}` load left out, since someone has changed them. */
  conflicts: string[] = [];

  constructor(
    readonly baseline: ConfigTree,
    private readonly forms?: KnownForms,
  ) {
    this.root = baseline.root;
  }

  /** Gives the steps that it adds. */
  load(load: Load): ConfigStep[] {
    const before = { ...this.baseline, root: this.root };
    const isMerge = "text" in load && !load.replace;
    const root = isMerge ? before.root.clone() : this.#target(before, load);
    const steps = isMerge ? this.#merge(before, root, load.text) : planCommands(before, root);
    this.root = root;
    this.isWhole ||= !isMerge;
    this.steps = this.steps.concat(steps);
    return steps;
  }

  /** What only these of its steps would leave, if that can be told. */
  after(steps: ConfigStep[]): ConfigNode | undefined {
    const root = this.baseline.root.clone();
    return resultOrUndefined(() => (this.#merge(this.baseline, root, commandsOf(steps).join("\n")), root));
  }

  #merge(before: ConfigTree, root: ConfigNode, text: string): ConfigStep[] {
    const predictor = new Predictor({ ...before, root }, { forms: this.forms });
    const steps: ConfigStep[] = [];
    runScript(predictor, text, this.baseline.root, (step) => steps.push(step));
    for (const step of steps)
      step.isInEffect =
        this.forms &&
        step.effects.length > 0 &&
        !step.isHeader &&
        step.effects.every((each) => this.#isKnown(each));
    if (this.forms) markHeldEntries(steps);
    const { maxLine = Infinity } = before.rules;
    const edits = withListsByEntry(steps, before, root);
    const isTooLong = ({ text }: ConfigStep): boolean => text.length > maxLine;
    return edits.some(isTooLong) ? edits.flatMap((step) => inParts(step, before.rules)) : edits;
  }

  /** Typed again, a password would get a new hash. */
  #isKnown({ path, line, set }: LineEffect): boolean {
    return (
      set?.source === "printed" && set.line !== line && this.forms!.storedForm(path, line)?.line === set.line
    );
  }

  #target(before: ConfigTree, load: Load): ConfigNode {
    if ("text" in load) return replacementOf(before, load.text, this.forms);
    const [from, to] = [load.from, load.to].map(
      (text) => parseConfig(text, before.rules, before.speller).root,
    );
    const { root, conflicts } = patchTree(before.root, from!, to!);
    this.conflicts = this.conflicts.concat(conflicts);
    const target = root.clone();
    keepLines(before.root, target, () => false);
    return target;
  }
}

/** A device may refuse a number that is in use, even for the same entry. Its remarks, typed alone, would go elsewhere. */
function markHeldEntries(steps: ConfigStep[]): void {
  let next: LineEffect | undefined;
  const isRemarkOfNext = ({ path, line }: LineEffect): boolean => {
    const [list, { seq }] = [next!.path.at(-1) as ConfigList, next!.set as ListEntry];
    const isThere = (entry: ListEntry): boolean =>
      entry.numbering === "none" && entry.seq === seq && entry.source === "printed";
    return path.at(-1) === list && list.withText(line).some(isThere);
  };
  for (const step of steps.toReversed()) {
    const effect = step.effects.length === 1 ? step.effects[0] : undefined;
    if (effect?.isHeld) next = effect;
    else if (!next || effect?.set?.source !== "printed" || !isRemarkOfNext(effect)) next = undefined;
    if (next) step.isInEffect = true;
  }
}

/** Templates remove a list and write it again. Typed as written, that would leave it empty for a moment. */
function withListsByEntry(steps: ConfigStep[], before: ConfigTree, after: ConfigNode): ConfigStep[] {
  const topOf = ({ path, set, removed }: LineEffect): ConfigNode | undefined => path[1] ?? set ?? removed[0];
  const holdsList = (node: ConfigNode): boolean => node.isGroup || node.items.some(({ isGroup }) => isGroup);
  const rewritten = new Map<string, ConfigStep>();
  for (const step of steps) {
    const effect = step.effects[0];
    const top = effect?.removed.length && step.effects.length === 1 ? topOf(effect) : undefined;
    const goesWithEntry = top instanceof ConfigList && top.rule.editIn.length > 0;
    if (!top || (effect!.line !== `no ${top.line}` && !goesWithEntry) || !holdsList(top)) continue;
    if (before.root.get(top.key) && after.get(top.key)?.isHidden === false && !rewritten.has(top.key))
      rewritten.set(top.key, step);
  }
  if (rewritten.size === 0) return steps;
  const names = new Map([...rewritten.keys()].map((key) => [after.get(key)!.line, key]));
  // A list's description is a line of its own.
  const ownerOf = ({ key, line }: ConfigNode): string | undefined =>
    rewritten.has(key) ? key : names.get(line.replace(/ (?:description|remark) .*/, ""));
  let [owner, climbs]: [string | undefined, boolean] = [undefined, false];
  return steps.flatMap((step) => {
    const top = step.effects[0] && topOf(step.effects[0]);
    if (!step.isExit && (top || step.depth === 0)) owner = top && ownerOf(top);
    const mustClimb = climbs;
    climbs = owner !== undefined;
    if (owner === undefined) return [mustClimb ? { ...step, climbs: true } : step];
    if (rewritten.get(owner) !== step) return [];
    const { line } = after.get(owner)!;
    const part = (root: ConfigNode): ConfigNode =>
      root.with(root.startingWith(line).filter((node) => ownerOf(node) === owner));
    return planCommands({ ...before, root: part(before.root) }, part(after));
  });
}

/** Splits a line that is too long for the device, if it holds a set of numbers. */
function inParts(step: ConfigStep, rules: IndentedRules): ConfigStep[] {
  const { maxLine = Infinity } = rules;
  const [effect] = step.effects;
  if (step.text.length <= maxLine || !effect || step.isHeader) return [step];
  const { context } = effect.path.at(-1)!;
  const members = commandsIn(step.text, context, rules).flatMap(({ member }) => member ?? []);
  let texts = [step.text];
  if (members[0]) {
    const { head, rest } = members[0];
    const parts = writeNumbers(
      members.map(({ number }) => number),
      maxLine - head.length - rest.length,
    );
    texts = parts.map((numbers) => head + numbers + rest);
  } else if (effect.set && matches(context.ranges, effect.line)) {
    const { stem } = meaningOf(context, effect.line);
    const partsFor = ({ set, replaced }: LineEffect): string[] =>
      set!.source === "printed" ? [] : rangeInParts(stem, replaced?.line, set!.line, maxLine);
    // The ports of a range may have had different VLANs.
    texts = [...new Set(step.effects.filter(({ set }) => set).flatMap(partsFor))].sort();
  }
  return texts.map((text, at) => ({ ...step, text, effects: at === texts.length - 1 ? step.effects : [] }));
}
