import type { StoredLines } from "./types.ts";

const lists = new WeakMap<StoredLines, NumberedList>();

/** An access list or a prefix list, whose lines are stored as `10 permit ...`. */
export class NumberedList {
  readonly entries = new Map<number, string>();
  readonly #numbers = new Map<string, number>();
  #last: number | undefined;
  #size: number;
  /** The remarks that wait for an entry, each with the line that stores it meanwhile. */
  #loose: { text: string; line: string }[] = [];

  private constructor(private readonly lines: StoredLines) {
    for (const text of lines.keys()) {
      const [, number, entry] = /^(\d+) (.+)$/.exec(text) ?? [];
      if (entry) this.#note(Number(number), entry);
    }
    this.#size = lines.size;
  }

  static of(lines: StoredLines): NumberedList {
    const known = lists.get(lines);
    if (known && known.#size === lines.size) return known;
    return lists.set(lines, new NumberedList(lines)).get(lines)!;
  }

  get last(): number {
    return (this.#last ??= [...this.entries.keys()].reduce((a, b) => Math.max(a, b), 0));
  }

  numberOf(entry: string): number | undefined {
    return this.#numbers.get(entry);
  }

  add(number: number, entry: string): void {
    for (const { text, line } of this.#loose.splice(0))
      if (this.lines.delete(line)) this.addRemark(text, number);
    this.#note(number, entry);
    this.#size = this.lines.set(`${number} ${entry}`, new Map()).size;
  }

  /** Stores a remark that takes no number, as `10~ remark ...`. With none given, it goes with the next entry. */
  addRemark(text: string, before?: number): void {
    const line = `${before ?? this.last + 1}~ ${text}`;
    if (before === undefined) this.#loose.push({ text, line });
    this.#size = this.lines.set(line, new Map()).size;
  }

  remove(number: number | undefined): void {
    const entry = this.entries.get(number ?? -1);
    if (number === undefined || entry === undefined) return;
    this.lines.delete(`${number} ${entry}`);
    this.#size = this.lines.size;
    this.entries.delete(number);
    this.#numbers.delete(entry);
    if (number === this.#last) this.#last = undefined;
  }

  /** Gives each old number's new one. */
  resequence(first: number, step: number): Map<number, number> {
    const held = [...this.entries].sort(([a], [b]) => a - b);
    for (const [number] of held) this.remove(number);
    held.forEach(([, entry], at) => this.add(first + at * step, entry));
    return new Map(held.map(([number], at) => [number, first + at * step]));
  }

  #note(number: number, entry: string): void {
    this.entries.set(number, entry);
    this.#numbers.set(entry, number);
    if (this.#last !== undefined) this.#last = Math.max(this.#last, number);
  }
}
