import type { RouterResponse } from "../types.ts";
import type { FormMatch, Grammar } from "./grammar.ts";
import type { PrintedLine, StoredLines } from "./types.ts";

/** A system's commands, by mode. The outermost mode is `config`. */
export type ConfigModes = Record<string, Grammar<ConfigCommand>>;

/** A row of a mode's table. Lines are printed in the order of the rows. */
export interface ConfigCommand {
  /** See grammar.ts. */
  form: string | string[];
  /** The mode that it enters. */
  opens?: string;
  /** The values that are the default, and so are not printed. */
  hides?: RegExp;
  /** Its `no` form is printed. */
  showsNo?: boolean;
  /** It is on, and not printed, unless its `no` form is. */
  isOn?: boolean;
  /** Names the setting, where the form's `=` cannot. */
  key?(words: string[]): string;
  /** The line as it is stored, or nothing if it is invalid. */
  spell?(edit: TypedLine): string | undefined;
  /** In place of storing or removing the line. Gives what the router says, or nothing if the line is invalid. */
  run?(edit: TypedLine): RouterResponse | undefined;
  /** What its lines are sorted by, if not their text. */
  order?: "as typed" | ((text: string) => string);
  /** Rewrites all of its lines in one section, for printing. */
  print?(lines: PrintedLine[], top: ConfigSection): PrintedLine[];
}

/** One typed line, in one of the sections that it is for. */
export interface TypedLine {
  /** In full, without the verb. */
  text: string;
  words: string[];
  key: string;
  verb: "no" | "default" | undefined;
  isPartial: boolean;
  section: ConfigSection;
  top: ConfigSection;
  editor: Editing;
  /** Does what the command would do without its `run`, by default in the section where it was typed. */
  apply(section?: ConfigSection): string[] | undefined;
}

/** A mode that has been entered, for one section or for a range of them. */
export interface EnteredMode {
  mode: string;
  heads: string[];
  /** Its name in the prompt, if not the mode's. */
  prompt?: string;
  /** Where its sections are kept until it is left, if they do not take effect at once. */
  draft?: ConfigSection;
  leave?(): string[];
}

/** What a command may use of the session in which it was typed. */
export interface Editing {
  readonly path: EnteredMode[];
  readonly top: ConfigSection;
  onText: ((line: string) => boolean) | undefined;
  run(line: string): unknown;
}

/** Stands under every line that is not a section, to save memory. */
const NOTHING: StoredLines = new Map();
/** Each section's lines by the setting that they name, made when it is first needed. */
const indexes = new WeakMap<StoredLines, Map<string, string>>();
const byName = new Intl.Collator("en", { numeric: true });

export const begins = (text: string, words: string): boolean => `${text} `.startsWith(`${words} `);

export function copyOf(lines: StoredLines): StoredLines {
  return lines === NOTHING ? lines : new Map([...lines].map(([text, under]) => [text, copyOf(under)]));
}

/** The stored lines of one section, read by the commands of its mode. */
export class ConfigSection {
  constructor(
    private readonly modes: ConfigModes,
    readonly lines: StoredLines,
    readonly mode = "config",
    readonly head = "",
  ) {}

  /** The line for this setting, which may be its `no` form. */
  get(key: string): string | undefined {
    return this.#index.get(key);
  }

  value(key: string): string | undefined {
    const text = this.get(key);
    return text?.startsWith(`${key} `) ? text.slice(key.length + 1) : undefined;
  }

  has(text: string): boolean {
    return this.lines.has(text);
  }

  all(words: string): string[] {
    return [...this.lines.keys()].filter((text) => begins(text, words));
  }

  /** Replaces the line for the same setting, and keeps what is under that. */
  put(text: string): void {
    if (this.lines.has(text)) return;
    const [index, match] = [this.#index, this.#match(text)];
    const key = match ? keyOf(match) : text;
    const old = index.get(key) ?? "";
    const under = this.lines.get(old) ?? (match?.command.opens ? new Map() : NOTHING);
    this.lines.delete(old);
    this.lines.set(text, under);
    index.set(key, text);
  }

  /** Says whether there was such a setting. */
  delete(key: string): boolean {
    const index = this.#index;
    return this.lines.delete(index.get(key) ?? "") && index.delete(key);
  }

  deleteWhere(isGone: (text: string) => boolean): void {
    for (const [key, text] of this.#index) if (isGone(text)) this.delete(key);
  }

  child(head: string): ConfigSection | undefined {
    const [lines, mode] = [this.lines.get(head), this.#match(head)?.command.opens];
    return lines && mode ? new ConfigSection(this.modes, lines, mode, head) : undefined;
  }

  children(words: string): ConfigSection[] {
    return this.all(words).flatMap((head) => this.child(head) ?? []);
  }

  /** Makes the section if it is not there, with these lines. */
  open(head: string, ...first: string[]): ConfigSection {
    const isNew = !this.has(head);
    this.put(head);
    const section = this.child(head)!;
    if (isNew) for (const text of first) section.put(text);
    return section;
  }

  /** An empty section of the same mode, which is no part of the config. */
  blank(): ConfigSection {
    return new ConfigSection(this.modes, new Map(), this.mode);
  }

  print(top: ConfigSection = this): PrintedLine[] {
    const rows: { command?: ConfigCommand; lines: PrintedLine[] }[] = [];
    for (const [text, lines] of this.lines) {
      const { command, rank = -1 } = this.#match(text) ?? {};
      const under = command?.opens ? new ConfigSection(this.modes, lines, command.opens).print(top) : [];
      (rows[rank + 1] ??= { command, lines: [] }).lines.push({ text, under, isSection: !!command?.opens });
    }
    return rows.flatMap(({ command, lines }) => {
      const order = command?.order ?? String;
      if (order !== "as typed") lines.sort((a, b) => byName.compare(order(a.text), order(b.text)));
      return command?.print?.(lines, top) ?? lines;
    });
  }

  #match(text: string): FormMatch<ConfigCommand> | undefined {
    const isNegated = text.startsWith("no ");
    const match = this.modes[this.mode]?.match(isNegated ? text.slice(3) : text, isNegated);
    return match && "command" in match ? match : undefined;
  }

  get #index(): Map<string, string> {
    let index = indexes.get(this.lines);
    // The sizes differ if a line was stored or removed without this class.
    if (index?.size !== this.lines.size) {
      index = new Map();
      for (const text of this.lines.keys()) {
        const match = this.#match(text);
        index.set(match ? keyOf(match) : text, text);
      }
      indexes.set(this.lines, index);
    }
    return index;
  }
}

export function keyOf({ command, words, key, isPartial }: FormMatch<ConfigCommand>): string {
  return isPartial ? key : (command.key?.(words) ?? key);
}

export function indented(lines: PrintedLine[], step: string, indent = "", rows: string[] = []): string[] {
  for (const { text, under } of lines) {
    if (text.includes("\n")) rows.push(...(indent + text).split("\n"));
    else rows.push(indent + text);
    indented(under, step, indent + step, rows);
  }
  return rows;
}

/** With a `!` after each section, and after each run of lines that begin with one word. */
export function withSeparators(lines: PrintedLine[], step: string): string[] {
  const kind = (line?: PrintedLine): string | undefined =>
    line?.isSection ? undefined : line?.text.replace(/^no /, "").split(" ", 1)[0];
  const rows: string[] = [];
  for (const [at, line] of lines.entries()) {
    indented([line], step, "", rows);
    if (line.isSection || kind(line) !== kind(lines[at + 1])) rows.push("!");
  }
  return rows;
}
