// The commands that take one config to another: for a replacement or an undo. Additions come before removals.
import { getOrCreate, groupBy } from "../../../base/maps.ts";
import { firstMatch, firstRule, matches, meaningOf, resetOf, sequenceOf, UNKNOWN } from "../tree/contexts.ts";
import type { ConfigContext } from "../tree/contexts.ts";
import { changesLine, diffTrees } from "../tree/diff.ts";
import type { Difference } from "../tree/diff.ts";
import { ConfigList } from "../tree/list.ts";
import { sectionAt } from "../tree/node.ts";
import type { ConfigNode } from "../tree/node.ts";
import { LeavingAddresses } from "./addresses.ts";
import { cascade, effectsOf, linesLike } from "./effects.ts";
import { leadOf } from "./likeness.ts";
import { ListEditor } from "./list-commands.ts";
import type { ConfigTree } from "./parse.ts";
import { stepsOf } from "./planned.ts";
import type { PlannedCommand } from "./planned.ts";
import { Predictor, withInitial } from "./predict.ts";
import { rangeEdits, rangeIn, rangeInParts, rangeLine } from "./ranges.ts";
import { NONE } from "./step.ts";
import type { ConfigStep } from "./step.ts";

/** Says of an old line that the device has shown it to be in the way of a new one. */
export type IsInTheWay = (path: ConfigNode[], node: ConfigNode) => boolean;

/** In `order`, the place of the lines that no other pattern matches. */
const THE_REST = "^(?:...)";
const rests = new WeakMap<RegExp[], number>();
/** A removal may take lines that are to stay, and putting those back may bring others. */
const PASSES = 3;

/** An undo is this with the two configs swapped. */
export function planCommands(from: ConfigTree, to: ConfigNode, isInTheWay?: IsInTheWay): ConfigStep[] {
  const planner = new Planner({ ...from, root: from.root.clone() }, to, isInTheWay);
  return stepsOf(planner.plan());
}

/** Follows each command on a copy of the config, since one line may take others with it. */
class Planner {
  readonly #commands: PlannedCommand[] = [];
  readonly #predictor: Predictor;
  #leaving: LeavingAddresses | undefined;
  /** For each section, the kinds of line that were added to it. */
  readonly #added = new Map<ConfigNode, Set<string>>();
  #sideEffects = 0;

  constructor(
    private readonly tree: ConfigTree,
    private readonly to: ConfigNode,
    private readonly isInTheWay: IsInTheWay | undefined,
  ) {
    this.#predictor = new Predictor(tree);
  }

  plan(): PlannedCommand[] {
    const [path, to] = [[this.tree.root], this.to];
    const pass = (run: (differences: Difference[]) => void): void => run(diffTrees(this.tree.root, to));
    if (this.isInTheWay) pass((all) => this.#removeAll(path, to, all, this.isInTheWay));
    for (let round = 0, seen = -1; round < PASSES && seen < this.#sideEffects; round++) {
      seen = this.#sideEffects;
      pass((all) => this.#addAll(path, to, all));
      pass((all) => this.#removeAll(path, to, all));
    }
    return this.#commands;
  }

  /** Rank by rank. After one that has changed other lines too, what is due is worked out again. */
  #addAll(path: ConfigNode[], target: ConfigNode, differences: Difference[], restarts = 0): void {
    const section = path.at(-1)!;
    const { context } = section;
    const sideEffects = this.#sideEffects;
    const isEarly = ({ before }: Difference): boolean =>
      !!before && matches(context.removeFirst, before.line);
    const isOrdered = context.ordered ? context !== UNKNOWN : context.inTurn.length > 0;
    const wanted = isOrdered ? withDisplaced(section, target, differences) : differences;
    const due = byRank(
      context,
      wanted.filter((each) => each.after ?? isEarly(each)),
      (each) => (each.after ? 1 + lateness(path, each) : 0),
    );
    const isStale = (): boolean =>
      this.#sideEffects > sideEffects && restarts < context.order.length + PASSES;
    for (const rank of due) {
      for (const difference of rank)
        if (!difference.isMoved && changesLine(difference) && isEarly(difference))
          this.#remove(path, difference.before!);
      for (const difference of isStale() ? [] : rank) {
        const { before, after, isMoved } = difference;
        const isRetyped = isMoved && context !== UNKNOWN && !after!.context.permanent;
        if (isRetyped) this.#remove(path, before!);
        if (after) this.#add(path, after, isRetyped ? undefined : difference);
      }
      if (isStale()) return this.#addAll(path, target, diffTrees(section, target), restarts + 1);
    }
  }

  /** Removes the lines beside which the device would refuse this one, unless they are to stay. */
  #unblock(path: ConfigNode[], line: string): void {
    const { root, rules } = this.tree;
    if (matches(rules.subnets, line)) {
      this.#leaving ??= new LeavingAddresses(rules.subnets, root, this.to);
      for (const { section, node } of this.#leaving.inTheWayOf(path.at(-1)!, line))
        this.#remove([root, section], node, true);
    }
    for (const [rule, cases] of effectsOf(
      path,
      line,
      ({ blockedBy, retypes }) => blockedBy.length + retypes.length > 0,
    ))
      for (const { path: where, groups } of cases)
        for (const source of [...rule.blockedBy, ...rule.retypes])
          for (const [node] of linesLike(where.at(-1)!, source, groups)) {
            const stays = sectionAt(this.to, where)?.same(node) !== undefined;
            if (stays && !rule.retypes.includes(source)) continue;
            this.#remove(where, node, true);
            if (stays) this.#sideEffects++;
          }
  }

  #add(path: ConfigNode[], after: ConfigNode, difference: Difference | undefined): void {
    const section = path.at(-1)!;
    if (after instanceof ConfigList) {
      const list = section.get(after.key) ?? section.set(after.key, after.with());
      return this.#pushAll(new ListEditor([...path, list], after, this.tree.rules.negation).add());
    }
    const known = section.same(after);
    const node = known ?? this.#set(path, after, difference?.before);
    if (after.isEmpty) return;
    const isAsPlanned = difference && known && known === difference.before && this.#sideEffects === 0;
    this.#addAll([...path, node], after, isAsPlanned ? difference.within : diffTrees(node, after));
  }

  #set(path: ConfigNode[], after: ConfigNode, before: ConfigNode | undefined): ConfigNode {
    const section = path.at(-1)!;
    this.#unblock(path, after.line);
    const replaced = before && section.same(before);
    if (replaced) section.delete(replaced);
    const node =
      replaced && after.context === replaced.context ? after.with(replaced.items) : withInitial(after.with());
    section.adopt(node);
    const texts = matches(section.context.ranges, node.line)
      ? this.#widen(section, node, replaced)
      : [this.#typed(node, replaced && section.context)];
    const effect = { path, line: node.line, set: node, replaced, removed: NONE };
    const mayBeAbsent = node.line.startsWith("no ");
    for (const [at, text] of texts.entries())
      this.#commands.push({
        headers: path.slice(1),
        text,
        node,
        free: node.free,
        mayBeAbsent,
        effect: at === texts.length - 1 ? effect : undefined,
      });
    if (mayBeAbsent && cascade(section, node.line.slice(3))) this.#sideEffects++;
    // A cascade takes the negation itself too.
    if (!section.same(node)) section.adopt(node);
    getOrCreate(this.#added, section, () => new Set<string>()).add(kindOf(section.context, node));
    if (this.#predictor.follow(path, node.line)) this.#sideEffects++;
    return node;
  }

  /** A set of VLANs gets its new ones now, and loses its old ones with the removals. */
  #widen(section: ConfigNode, node: ConfigNode, replaced: ConfigNode | undefined): string[] {
    const { maxLine = Infinity } = this.tree.rules;
    const { stem } = meaningOf(section.context, node.line);
    const [from, to] = [rangeIn(stem, replaced?.line), rangeIn(stem, node.line)];
    if (!from || !to)
      return node.line.length > maxLine ? rangeInParts(stem, undefined, node.line, maxLine) : [node.line];
    node.line = node.shown = rangeLine(stem, [...from, ...to]);
    return rangeEdits(stem, "add", [from, to], maxLine);
  }

  #narrow(path: ConfigNode[], before: ConfigNode, after: ConfigNode): void {
    const section = path.at(-1)!;
    if (section.same(after)) return;
    const { stem } = meaningOf(section.context, after.line);
    const [from, to] = [rangeIn(stem, before.line), rangeIn(stem, after.line)];
    const texts = from && to ? rangeEdits(stem, "remove", [from, to], this.tree.rules.maxLine) : [];
    const effect = {
      path,
      line: after.line,
      set: section.set(after.key, after.with()),
      replaced: before,
      removed: NONE,
    };
    for (const [at, text] of texts.entries())
      this.#commands.push({
        headers: path.slice(1),
        text,
        effect: at === texts.length - 1 ? effect : undefined,
      });
    if (this.#predictor.follow(path, after.line)) this.#sideEffects++;
  }

  /** In reverse, since a later line may depend on an earlier one. With `only`, just the lines that it picks. */
  #removeAll(
    path: ConfigNode[],
    target: ConfigNode | undefined,
    differences: Difference[],
    only?: IsInTheWay,
  ): void {
    const { context } = path.at(-1)!;
    const ranks = byRank(
      context,
      differences.filter(({ before }) => before),
      (each) => lateness(path, each),
    );
    const old = ([] as Difference[]).concat(...ranks).reverse();
    // A peer goes in one command, so that it is never up without its policy.
    const takesAll = ({ before, after }: Difference): boolean => {
      if (after?.context.leads) return true;
      const words = after ? undefined : firstMatch(context.cascades, before!.line)?.slice(1).find(Boolean);
      return words !== undefined && !target?.startingWith(words).length;
    };
    const parts = groupBy(old, takesAll);
    for (const difference of (parts.get(true) ?? []).concat(parts.get(false) ?? [])) {
      const { before, after, within } = difference as Difference & { before: ConfigNode };
      const staysOpen = after
        ? !changesLine(difference) || difference.isMoved
        : before.context.hiddenIfEmpty || before.context.permanent;
      if (before instanceof ConfigList) {
        if (!only)
          this.#pushAll(
            new ListEditor(
              [...path, before],
              after as ConfigList | undefined,
              this.tree.rules.negation,
            ).remove(),
          );
        if (!after) this.#sideEffects++;
      } else if (staysOpen) this.#removeAll([...path, before], after, within, only);
      else if (only ? only(path, before) : !after) this.#remove(path, before);
      else if (only && !after) this.#removeAll([...path, before], undefined, within, only);
      else if (!only && matches(context.ranges, before.line)) this.#narrow(path, before, after!);
    }
  }

  #remove(path: ConfigNode[], node: ConfigNode, isInTheWay = false): void {
    const section = path.at(-1)!;
    if (!section.delete(node) || node.source === "guessed") return;
    const { context } = section;
    const [line, otherwise] = negationsOf(context, node, this.tree.rules.negation);
    if (line === "") return;
    const { kind } = meaningOf(context, node.line);
    const mayBeOverwritten = !isInTheWay && node.isEmpty && (kind === "many" || kind === "unknown");
    const isTentative = mayBeOverwritten && this.#added.get(section)?.has(kindOf(context, node));
    const effect = { path, line: `no ${node.line}`, removed: [node] };
    this.#commands.push({
      headers: path.slice(1),
      text: line,
      otherwise,
      node,
      effect,
      mayBeAbsent: true,
      isTentative,
    });
    const command = node.line.startsWith("no ") ? undefined : node.line;
    if (command !== undefined && cascade(section, command)) this.#sideEffects++;
    if (this.#predictor.follow(path, command === undefined ? node.line.slice(3) : effect.line))
      this.#sideEffects++;
  }

  /** With a context, it takes the place of another line there. */
  #typed({ shown }: ConfigNode, over?: ConfigContext): string {
    const rule = over && firstRule(over.overwrites, shown)?.rule;
    return rule ? shown.replace(rule.match, rule.to) : shown.replace(/^no /, `${this.tree.rules.negation} `);
  }

  #pushAll(commands: PlannedCommand[]): void {
    for (const command of commands) this.#commands.push(command);
  }
}

/** Some commands are negated only without their value, and others only with it, so there may be two forms to try. */
function negationsOf(context: ConfigContext, { line, shown }: ConfigNode, no: string): [string, string?] {
  const given = firstRule(context.negations, line);
  if (given) return [line.replace(given.rule.match, given.rule.to)];
  const plain = shown.slice(shown.indexOf(" ") + 1);
  if (line.startsWith("no ")) return [plain, `default ${plain}`];
  const { key, kind, stem } = meaningOf(context, line);
  const reset = resetOf(context, key);
  if (reset !== undefined) return [reset];
  const [whole, short] = [`${no} ${shown}`, `${kind === "shows no" ? "default" : no} ${stem}`];
  return (kind === "single" || kind === "shows no") && short !== whole ? [short, whole] : [whole];
}

/** Lines of one kind may be one setting to the device. */
function kindOf(context: ConfigContext, { line }: ConfigNode): string {
  const { kind, stem } = meaningOf(context, line);
  return kind === "many" ? stem : leadOf(line);
}

/** In groups by the context's `order`, and within each by `then`. */
function byRank(
  context: ConfigContext,
  differences: Difference[],
  then: (each: Difference) => number,
): Difference[][] {
  if (differences.length < 2) return differences.length === 0 ? [] : [differences];
  const ranks = groupBy(differences, ({ before, after }) => rankOf(context, (after ?? before)!.line));
  return [...ranks].sort(([a], [b]) => a - b).map(([, rank]) => rank.sort((a, b) => then(a) - then(b)));
}

/** A line's place in the context's `order`. */
export function rankOf({ order }: ConfigContext, line: string): number {
  const command = line.startsWith("no ") ? line.slice(3) : line;
  const rest = getOrCreate(rests, order, () => order.findIndex(({ source }) => source.startsWith(THE_REST)));
  const found = matches(order, command)
    ? order.findIndex((pattern, at) => at !== rest && pattern.test(command))
    : -1;
  return found >= 0 ? found : rest >= 0 ? rest : order.length;
}

/** With no rule to say so, a list or a whole section is more likely what other lines refer to. */
function lateness(path: ConfigNode[], { before, after }: Difference): number {
  const node = (after ?? before)!;
  return path.length > 1 || node.isGroup ? 0 : !node.isEmpty && !(before && after) ? 1 : 2;
}

/** A device adds a line at the end of an ordered section, so all that should follow a new one is typed again. */
function withDisplaced(section: ConfigNode, target: ConfigNode, differences: Difference[]): Difference[] {
  const byNode = new Map(differences.map((each) => [each.after, each]));
  const displaced = new Set<string | undefined>();
  const staying = target.items.flatMap((after): Difference[] => {
    const [difference, sequence] = [byNode.get(after), sequenceOf(section.context, after.line)];
    const before = displaced.has(sequence) && (section.same(after) ?? difference?.before);
    if (before) return [{ before, after, isMoved: true, within: difference?.within ?? [] }];
    if (sequence !== undefined && difference && (difference.isMoved ?? !difference.before))
      displaced.add(sequence);
    return difference ? [difference] : [];
  });
  return [...differences.filter(({ after }) => !after), ...staying];
}
