// What one command does to a config. Where the rules cannot tell, it predicts a change, so that the line is sent.
import { keyOf, matches, meaningOf, resetOf } from "../tree/contexts.ts";
import type { ConfigContext, EffectRule, Meaning } from "../tree/contexts.ts";
import { ConfigList, sectionFor } from "../tree/list.ts";
import type { ListLine } from "../tree/list.ts";
import { ConfigNode, sectionAt } from "../tree/node.ts";
import type { FreeText } from "../tree/node.ts";
import { cascade, effectsOf, fill, removeAll, reprint } from "./effects.ts";
import type { EffectCase } from "./effects.ts";
import { differInAddress, leadOf, likeness } from "./likeness.ts";
import { passesOn, receiverIn } from "./parse.ts";
import type { ConfigTree } from "./parse.ts";
import { editRange, isFullRange } from "./ranges.ts";
import { renumber } from "./renumber.ts";
import { commandsIn, spell } from "./spell.ts";
import type { SpeltCommand } from "./spell.ts";
import { NONE } from "./step.ts";
import type { LineEffect } from "./step.ts";

/** What a device has been seen to make of typed lines. Each answer holds for the config that it has now. */
export interface KnownForms {
  storedForm(path: ConfigNode[], line: string): ConfigNode | undefined;
  leavesNothing(path: ConfigNode[], line: string): boolean;
}

export interface PredictorOptions {
  forms?: KnownForms;
  /** The tree is a whole config that is being read, in place of this one. */
  replacing?: ConfigNode;
}

const DEEPEST_EFFECT = 4;

const isInstead = ({ instead }: EffectRule): boolean => instead;

/** Changes its tree as the device would change its config. */
export class Predictor {
  #depth = 0;
  /** The top-level sections that the device shows. */
  readonly #shown: Set<string>;

  constructor(
    readonly tree: ConfigTree,
    private readonly options: PredictorOptions = {},
  ) {
    this.#shown = new Set((options.replacing ?? tree.root).sections.map(({ line }) => line));
  }

  /** `path` is the sections that are open, from the root. */
  run(path: ConfigNode[], spelt: SpeltCommand, free?: FreeText): LineEffect {
    const parent = path.at(-1)!;
    const { context } = parent;
    const typed = spelt.in(context);
    if (passesOn(parent, typed)) {
      const effect = this.run([...path, receiverIn(parent)], typed, free);
      const isNew = effect.set?.source === "typed" && !context.passesTo!.ifPresent;
      if (isNew) effect.set!.written ??= this.#depth > 0 ? "nowhere" : "outer";
      return effect;
    }
    for (const [rule, cases] of this.#follows ? effectsOf(path, typed.line, isInstead) : []) {
      const { effect, isChange } = this.#bring(rule, cases);
      if (isChange && rule.then.length === 0) this.follow(path, typed.line);
      return effect ?? { path, line: typed.line, removed: NONE };
    }
    if (path.length === 1 && renumber(parent, typed.line)) return { path, line: typed.line, removed: NONE };
    const { listed } = typed;
    const header = listed && sectionFor(listed.rule, listed.name);
    if (header && (this.#shown.has(header) || parent.get(keyOf(context, header))?.isEmpty === false))
      return this.#editSection(path, header, typed.verb ? undefined : listed.text);
    if (listed && (typed.verb || listed.text !== undefined)) return this.#editList(path, typed, listed);
    const { meaning } = typed;
    const node = typedNode(typed.line, meaning.key, typed.verb ? undefined : meaning.opens);
    node.free = free;
    node.member = typed.member;
    const here = parent.same(node);
    if (here && !(typed.verb && matches(context.cascades, typed.command)))
      return effectOf(path, typed.line, { set: here });
    const isByRule = meaning.kind !== "unknown" && this.tree.rules.replace?.inOrder;
    const printed = isByRule ? undefined : sectionAt(this.options.replacing, path)?.same(node);
    const known = printed ?? this.#storedForm(path, node);
    if (known) return effectOf(path, typed.line, { set: parent.same(known) ?? this.#keep(path, known) });
    const replaced = parent.get(meaning.key);
    const made = typed.verb ? this.#negate(path, typed, node, meaning) : this.#set(path, node, meaning);
    if (made.set || made.removed?.length || replaced !== parent.get(meaning.key))
      this.follow(path, typed.line);
    return effectOf(path, typed.line, made, replaced);
  }

  /** Makes what the rules say that this line brings with it. */
  follow(path: ConfigNode[], line: string): boolean {
    const isDue = ({ instead, unsure }: EffectRule): boolean =>
      !instead && !(unsure && this.options.replacing);
    let isChange = false;
    for (const [rule, cases] of this.#follows ? effectsOf(path, line, isDue) : [])
      isChange = this.#bring(rule, cases).isChange || isChange;
    return isChange;
  }

  get #follows(): boolean {
    const isTyped = !this.options.replacing || this.tree.rules.replace!.inOrder;
    return isTyped && this.#depth < DEEPEST_EFFECT;
  }

  /** `effect` is the first by which a read-back could tell whether the line was taken. */
  #bring(rule: EffectRule, cases: EffectCase[]): { effect: LineEffect | undefined; isChange: boolean } {
    const effects: LineEffect[] = [];
    let isChange = rule.then.length > 0;
    this.#depth++;
    for (const { path, groups } of cases) {
      for (const text of rule.then)
        for (const command of commandsIn(fill(text, groups), path.at(-1)!.context, this.tree.rules))
          effects.push(this.run(path, command));
      const { isChange: isReprinted, ...made } = reprint(rule, { path, groups });
      const line = made.set?.line ?? (made.removed[0] && `no ${made.removed[0].line}`);
      if (line !== undefined) effects.push({ path, line, ...made });
      isChange ||= isReprinted;
    }
    this.#depth--;
    const isNew = ({ set, removed }: LineEffect): boolean => removed.length > 0 || set?.source === "typed";
    return { effect: effects.find(isNew) ?? effects[0], isChange };
  }

  #storedForm(path: ConfigNode[], { line, free }: ConfigNode): ConfigNode | undefined {
    return this.options.forms?.storedForm(path, free ? [line, ...free.lines].join("\n") : line);
  }

  /** Puts in a line as the device shows it. Where it shows two for one setting, a whole config may have both. */
  #keep(path: ConfigNode[], known: ConfigNode): ConfigNode {
    const parent = path.at(-1)!;
    const earlier = parent.get(known.key);
    const isBeside = earlier && sectionAt(this.options.replacing, path)?.same(earlier);
    return isBeside ? parent.setBeside(known.key, known.with()) : parent.set(known.key, known.with());
  }

  #set(path: ConfigNode[], node: ConfigNode, { key, stem, opens }: Meaning): Partial<LineEffect> {
    const parent = path.at(-1)!;
    const earlier = parent.get(key);
    let isHidden = isDefault(path, node.line);
    if (matches(parent.context.ranges, node.line)) {
      const all = isDefault(path, `${stem} all`) ? `${stem} all` : undefined;
      node.line = node.shown = editRange(stem, node.line, earlier?.line ?? all) ?? node.line;
      isHidden ||= all !== undefined && isFullRange(stem, node.line);
      if (earlier?.isSameLine(node)) return { set: earlier };
    }
    if (isHidden) return earlier && parent.delete(earlier) ? { removed: [earlier] } : {};
    if (earlier && opens && earlier.context === opens)
      return { set: parent.set(key, node.with(earlier.items)) };
    return { set: parent.set(key, withInitial(node)) };
  }

  #negate(path: ConfigNode[], typed: SpeltCommand, node: ConfigNode, meaning: Meaning): Partial<LineEffect> {
    const { verb, command } = typed;
    const { key, kind, stem, opens } = meaning;
    const parent = path.at(-1)!;
    const earlier = parent.get(key);
    if (verb === "default" && opens && earlier) return resetSection(path, earlier);
    const removed = removeAll(parent, command, (other) => !isOtherSetting(parent.context, other, meaning));
    // Under another value, it may or may not go.
    const isOther =
      removed.length === 0 && earlier && (verb === "default" || !earlier.line.startsWith("no "));
    if (isOther) parent.delete(earlier);
    const hasRemoved = cascade(parent, command) || removed.length > 0 || isOther;
    const reset = kind === "shows no" ? resetOf(parent.context, key) : undefined;
    const left =
      kind === "shows no" && verb === "no" ? `no ${stem}` : reset?.startsWith("no ") ? reset : undefined;
    if (left !== undefined && parent.get(key)?.line === left) return { removed, set: parent.get(key) };
    if (this.#depth > 0 && !hasRemoved && kind !== "shows no") return {};
    if (!hasRemoved && this.options.forms?.leavesNothing(path, typed.line)) return {};
    if (left !== undefined) node.line = node.shown = left;
    else if (
      hasRemoved ||
      parent.get(key) ||
      (kind !== "unknown" && kind !== "shows no" && !mayName(parent, command, meaning))
    )
      return { removed };
    else node.source = "guessed";
    return { removed, set: parent.set(key, node) };
  }

  /** Adds an entry to a list that is shown as a section, or with none removes the list. */
  #editSection(path: ConfigNode[], header: string, entry: string | undefined): LineEffect {
    const run = (where: ConfigNode[], text: string): LineEffect =>
      this.run(where, spell(text, where.at(-1)!.context, this.tree.rules));
    if (entry === undefined) return run(path, `${this.tree.rules.negation} ${header}`);
    return run([...path, run(path, header).set!], entry);
  }

  #editList(outer: ConfigNode[], typed: SpeltCommand, listed: ListLine): LineEffect {
    const { seq, text, name, rule } = listed;
    const parent = outer.at(-1)!;
    const list = ConfigList.of(parent, listed, this.tree.bare);
    const path = outer.concat(list);
    if (!typed.verb) return effectOf(path, text!, this.#addEntry(path, list, seq, text!));
    const isWhole = !rule.numbers || (seq === undefined && text === undefined);
    const isByHiddenNumber = seq !== undefined && !list.showsNumbers && !list.isEmpty;
    const mayBeRespelt =
      text !== undefined && seq === undefined && rule.respells && (name !== "" || !list.isEmpty);
    const named = isWhole
      ? list.items
      : seq === undefined || (rule.removesByText && text !== undefined)
        ? [list.foundBy(text!) ?? []].flat()
        : [list.at(seq) ?? []].flat();
    for (const entry of named) list.delete(entry);
    if (isWhole && name !== "") removeAll(parent, `${name} `);
    if (rule.editIn.length > 0 && named.length > 0) return { path, line: typed.line, removed: named };
    const effect = {
      path,
      line: typed.line,
      removed: named.filter(
        ({ line }) => (rule.ignoresAction || (text ?? line) === line) && !isByHiddenNumber,
      ),
    };
    const isUnsure = named.length === 0 && (mayBeRespelt || (rule.respells && !rule.numbers));
    if (!isByHiddenNumber && (!isUnsure || this.options.forms?.leavesNothing(outer, typed.line)))
      return effect;
    const guess = typedNode(typed.line, typed.command);
    guess.source = "guessed";
    return { ...effect, path: outer, set: parent.set(guess.key, guess) };
  }

  #addEntry(
    path: ConfigNode[],
    list: ConfigList,
    seq: number | undefined,
    typed: string,
  ): Partial<LineEffect> {
    const guess = path.at(-2)!.get(list.line);
    if (guess?.source === "guessed") path.at(-2)!.delete(guess);
    const entry = list.entry(seq, this.options.forms?.storedForm(path, typed)?.line ?? typed);
    entry.source = "typed";
    const here = list.same(entry);
    // The same remark may head several entries.
    const copiesIn = (node: ConfigNode | undefined): number =>
      node instanceof ConfigList ? node.withText(entry.line).length : 0;
    const isRepeat = (): boolean => copiesIn(list) < copiesIn(sectionAt(this.options.replacing, path));
    if (
      here &&
      (entry.numbering !== "none" || here.source === "printed") &&
      !(seq === undefined && isRepeat())
    )
      return { set: here, isHeld: here.seq === seq };
    const replaced = entry.numbering === "none" ? undefined : list.at(entry.seq);
    if (replaced) list.delete(replaced);
    list.adopt(entry);
    return { set: entry, replaced };
  }
}

function effectOf(
  path: ConfigNode[],
  line: string,
  made: Partial<LineEffect>,
  replaced = made.replaced,
): LineEffect {
  const { set, isHeld, removed = NONE } = made;
  return { path: made.path ?? path, line, set, replaced, isHeld, removed };
}

function typedNode(line: string, key: string, context?: ConfigContext): ConfigNode {
  const node = new ConfigNode(line, context);
  node.key = key;
  node.source = "typed";
  return node;
}

/** Gives a new section the lines that it has from the start. */
export function withInitial(section: ConfigNode): ConfigNode {
  for (const line of section.context.initial) section.adopt(typedNode(line, keyOf(section.context, line)));
  return section;
}

function resetSection(path: ConfigNode[], earlier: ConfigNode): Partial<LineEffect> {
  const parent = path.at(-1)!;
  const { context } = earlier;
  const section = parent.set(
    earlier.key,
    withInitial(earlier.with(earlier.items.filter(({ line }) => matches(context.kept, line)))),
  );
  for (const reset of context.resets) {
    const key = keyOf(context, reset);
    if (earlier.get(key) && !isDefault([parent, section], reset)) section.set(key, typedNode(reset, key));
  }
  // Any other line, or one with no value such as `shutdown`, may be a default of this model.
  const removed = earlier.items.filter(
    ({ line }) => line.includes(" ") && matches(context.alwaysShown, line),
  );
  return removed.length === 0 ? {} : { path: [...path, section], removed };
}

export function isDefault(path: ConfigNode[], command: string): boolean {
  const { defaults } = path.at(-1)!.context;
  if (!matches(defaults, command)) return false;
  return defaults.some(({ match, onlyWith, unless }) => {
    const found = match.exec(command);
    const isThere = (form: string): boolean => {
      const words = form.replace(/\$(\d)/g, (_, group: string) => found?.[Number(group)] ?? "");
      return path.some((node) => node.startingWith(words).length > 0);
    };
    return found !== null && onlyWith.every(isThere) && !unless.some(isThere);
  });
}

/** The lines that a device might take this command to mean, when it is negated. */
export function namedBy(section: ConfigNode, command: string, meaning: Meaning): ConfigNode[] {
  const { kind, stem } = meaning;
  const isOfKind = ({ line }: ConfigNode): boolean => kind === "many" && !differInAddress(command, line);
  return section
    .startingWith(kind === "many" ? stem : leadOf(command))
    .filter((node) => !node.isHidden && (isOfKind(node) || likeness(command, node.line) === "like"))
    .filter((node) => !isOtherSetting(section.context, node, meaning));
}

/** As `timers connect 5` is to `timers`: the rules know both, and tell them apart. */
function isOtherSetting(context: ConfigContext, node: ConfigNode, { kind, key }: Meaning): boolean {
  if (kind !== "single" || node.key === key) return false;
  return node.isGroup || meaningOf(context, node.line).kind === "single";
}

const mayName = (section: ConfigNode, command: string, meaning: Meaning): boolean =>
  namedBy(section, command, meaning).length > 0;
