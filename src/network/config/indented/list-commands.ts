// The commands that edit a list by its entries, so that those that stay are in effect throughout.
import { diffTrees } from "../tree/diff.ts";
import { isNumbered, partnersByText } from "../tree/list-partners.ts";
import { sectionFor } from "../tree/list.ts";
import type { ConfigList, ListEntry } from "../tree/list.ts";
import { ConfigNode } from "../tree/node.ts";
import { removeAll } from "./effects.ts";
import { renumberCommand } from "./renumber.ts";
import { NONE } from "./step.ts";
import type { PlannedCommand } from "./planned.ts";

/** Takes a list of the tree that is being planned on towards its target. */
export class ListEditor {
  readonly commands: PlannedCommand[] = [];
  readonly #list: ConfigList;
  /** The sections in which entries are typed. */
  readonly #headers: ConfigNode[];
  readonly #isInOwnSection: boolean;
  #gone: ListEntry[] = [];
  #added = new Set<ListEntry>();

  /** `path` ends with the list. */
  constructor(
    private readonly path: ConfigNode[],
    private readonly target: ConfigList | undefined,
    private readonly negation: string,
  ) {
    const list = (this.#list = path.at(-1) as ConfigList);
    for (const { before, after } of diffTrees(list, target))
      if (before) this.#gone.push(before as ListEntry);
      else this.#added.add(after as ListEntry);
    const line =
      this.#gone.length > 0 || this.#firstInside() >= 0 ? sectionFor(list.rule, list.line) : undefined;
    const section = line === undefined ? undefined : new ConfigNode(line);
    this.#headers = [...path.slice(1, -1), ...(section ? [section] : [])];
    this.#isInOwnSection = section !== undefined || list.line === "";
  }

  /** Puts in the new entries. It removes only what is in their way. */
  add(): PlannedCommand[] {
    const [list, entries] = [this.#list, this.target!.items];
    if (!list.rule.numbers && !this.#isInOwnSection) {
      if (this.#gone.length === 0 && this.#firstInside() < 0) return this.#append([...this.#added]);
      this.#removeList();
      return this.#append(entries);
    }
    if (this.#renumbers()) return this.commands;
    if (!list.showsNumbers) return this.#rewriteFrom(this.#firstInside());
    const isNew = list.isEmpty;
    this.#removeMovedRemarks(this.#gone, this.#added);
    let isAfterRemark = false;
    for (const entry of entries) {
      // A remark with no number goes before the next entry that is typed.
      const isRetyped: boolean = isAfterRemark && entry.numbering !== "none";
      isAfterRemark &&= !isRetyped;
      if (!this.#added.has(entry) && !isRetyped) continue;
      isAfterRemark ||= entry.numbering === "none" && !/^\d/.test(entry.shown);
      const clash = entry.numbering === "none" ? undefined : list.at(entry.seq);
      const doubles = list.rule.unique && entry.numbering !== "none" ? list.withText(entry.line) : [];
      for (const double of doubles.filter((each) => !this.target!.same(each))) this.#remove(double);
      if (clash && (!list.rule.overwrites || isRetyped)) this.#remove(clash);
      else if (clash) list.delete(clash);
      this.#add(entry, isNew && entry.numbering === "assumed" ? list.lineOf(entry.line) : entry.shown, clash);
    }
    return this.commands;
  }

  remove(): PlannedCommand[] {
    if (!this.target && this.#list.line !== "") this.#removeList();
    else for (const entry of this.#gone.toReversed()) this.#remove(entry);
    return this.commands;
  }

  /** The place in the target of the first new entry that has an old one after it, or -1. */
  #firstInside(): number {
    const entries = this.target?.items ?? [];
    const first = entries.findIndex((entry) => this.#added.has(entry));
    return first >= 0 && entries.slice(first).some((entry) => !this.#added.has(entry)) ? first : -1;
  }

  /** Where the device can number a list again, entries go between others without any being taken out. */
  #renumbers(): boolean {
    const list = this.#list;
    if (list.rule.renumber.length === 0) return false;
    const name = list.line || this.path.at(-2)!.line;
    const [old, wanted] = [list, this.target!].map(({ items }) => items.filter(isNumbered)) as [
      ListEntry[],
      ListEntry[],
    ];
    const first = list.showsNumbers ? (wanted[0]?.seq ?? 0) : 10;
    const step = list.showsNumbers && wanted[1] ? wanted[1].seq - first : 10;
    const isNeeded = list.showsNumbers
      ? wanted.every(({ seq }, at) => seq === first + at * step) &&
        wanted.some((entry) => this.#added.has(entry) && (list.at(entry.seq) ?? list.withText(entry.line)[0]))
      : this.#firstInside() >= 0;
    if (!isNeeded || !renumberCommand(list, name, first, step)) return false;
    const renumber = (from: number, by: number): number =>
      this.commands.push({ headers: [], text: renumberCommand(list, name, from, by)! });
    const entries = this.target!.items;
    const partners = partnersByText(list.items, entries, true);
    const kept = new Set(partners);
    // Room for the new entries alone, or a long list would pass the device's highest number.
    const gap =
      10 * Math.ceil((entries.filter((entry, at) => isNumbered(entry) && !partners[at]).length + 1) / 10);
    const places = new Map(old.map((entry, at) => [entry, (at + 1) * gap]));
    renumber(gap, gap);
    const drop = (entry: ListEntry): void => this.#remove(entry, places.get(entry));
    const gone = list.items.filter((entry) => !kept.has(entry));
    let [seq, isAfterRemark] = [0, false];
    this.#removeMovedRemarks(
      gone,
      entries.filter((_, at) => !partners[at]),
    );
    for (const [at, entry] of entries.entries()) {
      const partner = partners[at];
      if (!isNumbered(entry)) {
        if (!partner) this.#add(entry, this.#lineOf(entry.line));
        isAfterRemark ||= !partner;
        continue;
      }
      seq = partner ? places.get(partner)! : seq + 1;
      if (partner && !isAfterRemark) continue;
      for (const double of list.withText(entry.line).filter((each) => places.has(each))) drop(double);
      this.#add(entry, this.#lineOf(entry.line, seq));
      isAfterRemark = false;
    }
    for (const entry of gone) drop(entry);
    renumber(first, step);
    this.#become();
    return true;
  }

  /** With no way to insert, each entry from there on is moved to the end. Only one is missing at a time. */
  #rewriteFrom(first: number): PlannedCommand[] {
    const entries = first < 0 ? [...this.#added] : this.target!.items.slice(first);
    const old = new Set(first < 0 ? this.#gone : this.#list.items);
    for (const entry of entries) {
      const double = this.#list.withText(entry.line).findLast((each) => old.has(each));
      if (double && (isNumbered(entry) || !this.#added.has(entry))) this.#remove(double);
      this.#add(this.#list.entry(undefined, entry.line, entry.shown), this.#lineOf(entry.line));
    }
    return this.commands;
  }

  /** A remark is removed by its text, so before another with that text is typed. */
  #removeMovedRemarks(gone: ListEntry[], added: Iterable<ListEntry>): void {
    const texts = new Set([...added].map(({ line }) => line));
    for (const entry of gone) if (!isNumbered(entry) && texts.has(entry.line)) this.#remove(entry);
  }

  #append(entries: readonly ListEntry[]): PlannedCommand[] {
    for (const { line, shown } of entries) this.#add(this.#list.entry(undefined, line, shown), shown);
    return this.commands;
  }

  #lineOf(text: string, seq?: number): string {
    if (this.#list.line === "" || !this.#isInOwnSection) return this.#list.lineOf(text, seq);
    return seq === undefined ? text : `${seq} ${text}`;
  }

  #add(entry: ListEntry, text: string, replaced?: ListEntry): void {
    const set = entry.with();
    this.#list.adopt(set);
    const effect = { path: this.path, line: entry.line, set, replaced, removed: NONE };
    this.commands.push({ headers: this.#headers, text, effect });
  }

  #remove(entry: ListEntry, seq?: number): void {
    const list = this.#list;
    // The negation would take an earlier entry, so that one goes too, and is put back.
    const earlier = list.rule.ignoresAction && list.same(entry) === entry ? list.foundBy(entry.line)! : entry;
    if (earlier !== entry) {
      for (const each of [earlier, entry]) this.#remove(each);
      if (this.target?.same(earlier)) this.#add(earlier, earlier.shown);
      return;
    }
    if (!list.delete(entry)) return;
    const isByNumber = list.line === "" && list.showsNumbers && isNumbered(entry);
    const whole = this.#isInOwnSection ? entry.line : entry.shown;
    const number = seq ?? (isByNumber ? entry.seq : undefined);
    const text = `${this.negation} ${number === undefined ? whole : this.#lineOf("", number).trim()}`;
    const effect = { path: this.path, line: `no ${entry.line}`, removed: [entry] };
    this.commands.push({ headers: this.#headers, text, effect, mayBeAbsent: true });
  }

  #removeList(): void {
    const { items: removed, line } = this.#list;
    for (const entry of removed) this.#list.delete(entry);
    removeAll(this.path.at(-2)!, `${line} `);
    const effect = { path: this.path, line: `no ${line}`, removed };
    this.commands.push({
      headers: this.path.slice(1, -1),
      text: `${this.negation} ${line}`,
      effect,
      mayBeAbsent: true,
    });
  }

  #become(): void {
    for (const entry of this.#list.items) this.#list.delete(entry);
    for (const entry of this.target!.items) this.#list.adopt(entry.with());
  }
}
