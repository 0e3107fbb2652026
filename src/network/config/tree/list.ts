// Access lists, prefix lists and their like, in which order matters.
import { append, groupBy } from "../../../base/maps.ts";
import { firstRule, matches } from "./contexts.ts";
import type { ListRule } from "./contexts.ts";
import { ConfigNode } from "./node.ts";

/** Its `line` is the entry alone, and `shown` has the list's name and the number too. */
export class ListEntry extends ConfigNode {
  /** A remark that came with no number. */
  waits = false;

  constructor(
    line: string,
    shown: string,
    /** Where the device prints none, it is assumed. */
    public seq: number,
    /** `given`: printed or typed. `none`: a remark, which sits before the entry whose number it has. */
    readonly numbering: "given" | "assumed" | "none",
  ) {
    super(line, undefined, shown);
  }

  protected override blank(): ListEntry {
    return new ListEntry(this.line, this.shown, this.seq, this.numbering);
  }
}

export interface ListLine {
  rule: ListRule;
  name: string;
  seq: number | undefined;
  text: string | undefined;
}

export function listLine(lists: ListRule[], command: string): ListLine | undefined {
  const found = firstRule(lists, command);
  if (!found) return undefined;
  const { name = "", seq, entry } = found.match.groups ?? {};
  return { rule: found.rule, name, seq: seq === undefined ? undefined : Number(seq), text: entry };
}

/** The section in which the list of this name can also be typed, and as which some releases show it. */
export function sectionFor({ editIn }: ListRule, name: string): string | undefined {
  const found = firstRule(editIn, name);
  return found && name.replace(found.rule.match, found.rule.section);
}

const UNNUMBERED = ["{name}", " ", "{entry}"];

const byNumber = (a: ListEntry, b: ListEntry): number =>
  a.seq - b.seq || Number(a.numbering !== "none") - Number(b.numbering !== "none");

/** A group whose `line` is the words that name it, or "" if its section does. */
export class ConfigList extends ConfigNode {
  readonly #entries = new Set<ListEntry>();
  readonly #bySeq = new Map<number, ListEntry>();
  /** Made when it is first needed: most entries are found by their number. */
  #byText: Map<string, ListEntry[]> | undefined;
  /** The numbers that were in use. They are sorted, and the dead ones dropped, only when the highest is asked for. */
  readonly #numbers: number[] = [];
  #isSorted = true;
  /** The remarks that will take the number of the next entry. */
  readonly #waiting: ListEntry[] = [];
  #inOrder: readonly ListEntry[] | undefined;

  constructor(
    name: string,
    readonly rule: ListRule,
    /** The kinds of list that this device prints without their numbers. */
    private readonly bare: Set<ListRule>,
  ) {
    super(name, undefined, "");
  }

  static keyOf = (name: string): string => `list ${name}\n`;

  static of(parent: ConfigNode, { name, rule }: ListLine, bare: Set<ListRule>): ConfigList {
    const key = ConfigList.keyOf(name);
    const found = parent.get(key);
    return found instanceof ConfigList ? found : parent.set(key, new ConfigList(name, rule, bare));
  }

  override get items(): readonly ListEntry[] {
    return (this.#inOrder ??= [...this.#entries].sort(byNumber));
  }

  override get isEmpty(): boolean {
    return this.#entries.size === 0;
  }

  override get isHidden(): boolean {
    return this.isEmpty;
  }

  get showsNumbers(): boolean {
    return this.rule.numbers !== undefined && !this.bare.has(this.rule);
  }

  at(seq: number): ListEntry | undefined {
    return this.#bySeq.get(seq);
  }

  withText(text: string): ListEntry[] {
    return (this.#byText ??= groupBy(this.#entries, ({ line }) => line)).get(text) ?? [];
  }

  /** The entry that a negation with this text would remove. */
  foundBy(text: string): ListEntry | undefined {
    if (!this.rule.ignoresAction) return this.withText(text)[0];
    const alike = ["permit", "deny"].flatMap((action) => this.withText(text.replace(/^\S+/, action)));
    return alike.sort((a, b) => a.seq - b.seq)[0];
  }

  /** A number counts only where the entry was given one and the device shows them. */
  override same(node: ConfigNode): ListEntry | undefined {
    const { line, seq, numbering } = node as ListEntry;
    const numbered = numbering === "none" ? undefined : this.#bySeq.get(seq);
    if (numbered?.line === line) return numbered;
    const isByNumber = numbering === "given" && this.showsNumbers;
    if (isByNumber && this.#bySeq.size === this.#entries.size) return undefined;
    const alike = this.withText(line);
    return alike.find((entry) => entry.seq === seq) ?? (isByNumber ? undefined : alike[0]);
  }

  /** An entry that is not in the list yet. Without a number it would go to the end. */
  entry(given: number | undefined, text: string, shown?: string): ListEntry {
    const isRemark = matches(this.rule.unnumbered, text);
    const step = this.rule.numbers?.step ?? 10;
    const seq = given ?? this.#highest() + step - (this.rule.rounds ? this.#highest() % step : 0);
    if (shown !== undefined && given === undefined && !isRemark) this.bare.add(this.rule);
    const numbering = isRemark ? "none" : given === undefined ? "assumed" : "given";
    const line = shown ?? this.lineOf(text, this.showsNumbers && !isRemark ? seq : undefined);
    const entry = new ListEntry(text, line, seq, numbering);
    entry.waits = isRemark && given === undefined;
    return entry;
  }

  lineOf(text: string, seq?: number): string {
    let line = "";
    for (const part of seq === undefined ? UNNUMBERED : this.rule.numbers!.shown)
      line += part === "{name}" ? this.line : part === "{seq}" ? seq : part === "{entry}" ? text : part;
    return line.trim();
  }

  override adopt(node: ConfigNode): void {
    const entry = node as ListEntry;
    if (entry.numbering !== "none") {
      this.#bySeq.set(entry.seq, entry);
      this.#isSorted &&= entry.seq >= (this.#numbers.at(-1) ?? 0);
      this.#numbers.push(entry.seq);
      while (this.#waiting.length > 0) this.#waiting.pop()!.seq = entry.seq;
    } else if (entry.waits) {
      entry.waits = false;
      this.#waiting.push(entry);
    }
    this.#entries.add(entry);
    this.#inOrder = undefined;
    if (this.#byText) append(this.#byText, entry.line, entry);
  }

  override delete(node: ConfigNode): boolean {
    const entry = node as ListEntry;
    if (!this.#entries.delete(entry)) return false;
    this.#inOrder = undefined;
    if (this.#bySeq.get(entry.seq) === entry) this.#bySeq.delete(entry.seq);
    const alike = this.#byText?.get(entry.line);
    alike?.splice(alike.indexOf(entry), 1);
    return true;
  }

  renumber(first: number, step: number): void {
    const entries = this.items;
    for (const entry of entries) this.delete(entry);
    let seq = first;
    for (const { line, shown, numbering } of entries) {
      const isShown = numbering === "given" && this.showsNumbers;
      this.adopt(new ListEntry(line, isShown ? this.lineOf(line, seq) : shown, seq, numbering));
      if (numbering !== "none") seq += step;
    }
  }

  override clone(): ConfigNode {
    return this.with(this.items.map((entry) => entry.with()));
  }

  protected override blank(): ConfigList {
    return new ConfigList(this.line, this.rule, this.bare);
  }

  #highest(): number {
    if (!this.#isSorted) this.#numbers.sort((a, b) => a - b);
    this.#isSorted = true;
    while (this.#numbers.length > 0 && !this.#bySeq.has(this.#numbers.at(-1)!)) this.#numbers.pop();
    return this.#numbers.at(-1) ?? 0;
  }
}
