// Runs a template over text.
import { setImmediate } from "node:timers/promises";
import { CommandError, SourceError } from "../../base/errors.ts";
import { withRegexLimit } from "../../base/regex/index.ts";
import { maskSecrets } from "../../base/secrets/masker.ts";
import { mapping } from "../../base/values/value.ts";
import type { Mapping } from "../../base/values/value.ts";
import { isFinal } from "./template.ts";
import type { Column, Rule, Template } from "./template.ts";

/** A list's item is null where its group took no part in the match. */
export type Item = string | null | Mapping;
export type Cell = string | Item[];

/** Where Python's `splitlines` breaks. */
const LINE_END = /\r\n|[\n-\r\x1c-\x1e\x85\u2028\u2029]/g;
/** Other devices in the process get their turn this often. */
const SLICE_MS = 20;
const MAX_QUOTED = 200;

/** The records, each with a cell for each of the template's columns. */
export async function runTemplate(template: Template, text: string): Promise<Cell[][]> {
  const machine = new Machine(template);
  let [at, done, line] = [0, 0, ""];
  const isRunning = (): boolean => at < text.length && !machine.hasEnded;
  const nextLine = (): string => {
    const start = (LINE_END.lastIndex = at);
    const isEnded = LINE_END.test(text);
    at = isEnded ? LINE_END.lastIndex : text.length;
    const isPair = at - start > 1 && text.endsWith("\r\n", at);
    done++;
    return (line = text.slice(start, isEnded ? at - (isPair ? 2 : 1) : at));
  };
  while (isRunning()) {
    if (done > 0) await setImmediate();
    try {
      withRegexLimit(() => {
        const until = performance.now() + SLICE_MS;
        do machine.read(nextLine());
        while (isRunning() && performance.now() < until);
      });
    } catch (error) {
      if (!(error instanceof CommandError)) throw error;
      const quoted = JSON.stringify(maskSecrets(line).slice(0, MAX_QUOTED));
      const reason = `${error.message}, at line ${done} of the text: ${quoted}`;
      throw new SourceError(reason, template.file, machine.rule?.line);
    }
  }
  // Declaring the state EOF is how a template asks for no last record.
  if (machine.state !== "End" && !template.states.has("EOF")) machine.record();
  return machine.records;
}

interface Slot {
  column: Column;
  isList: boolean;
  isRequired: boolean;
  fillsDown: boolean;
  fillsUp: boolean;
  text: string | undefined;
  items: Item[];
}

class Machine {
  state = "Start";
  hasEnded = false;
  /** The one being tried. */
  rule?: Rule;
  readonly records: Cell[][] = [];
  private readonly slots: Slot[];
  private rules: Rule[];

  constructor(private readonly template: Template) {
    this.rules = template.states.get(this.state) ?? [];
    this.slots = template.columns.map((column) => ({
      column,
      isList: column.options.has("List"),
      isRequired: column.options.has("Required"),
      fillsDown: column.options.has("Filldown"),
      fillsUp: column.options.has("Fillup"),
      text: undefined,
      items: [],
    }));
  }

  read(line: string): void {
    for (const rule of this.rules) {
      this.rule = rule;
      const groups = rule.match(line);
      if (!groups) continue;
      for (const { group, column } of rule.sets) this.assign(this.slots[column]!, groups[group]);
      if (rule.lineAction === "Error")
        throw new CommandError(`the template raised Error${rule.target ? ` ${rule.target}` : ""}`);
      if (rule.recordAction === "Record") this.record();
      else if (rule.recordAction !== "NoRecord") this.clear(rule.recordAction === "Clearall");
      if (rule.lineAction === "Continue") continue;
      if (rule.target) this.enter(rule.target);
      return;
    }
  }

  record(): void {
    let [hasAny, lacksOne] = [false, false];
    for (const { isList, isRequired, text, items } of this.slots) {
      // A value that matched empty text counts as set, though not as a Required one.
      hasAny ||= isList ? items.length > 0 : text !== undefined;
      lacksOne ||= isRequired && (isList ? items.length === 0 : !text);
    }
    if (hasAny && !lacksOne)
      this.records.push(this.slots.map(({ isList, text, items }) => (isList ? items.slice() : (text ?? ""))));
    this.clear(false);
  }

  private enter(state: string): void {
    this.state = state;
    this.hasEnded = isFinal(state);
    this.rules = this.template.states.get(state) ?? [];
  }

  private assign(slot: Slot, text: string | undefined): void {
    const { at, parts } = slot.column;
    slot.text = text;
    if (slot.isList) {
      const groups = text === undefined ? undefined : parts?.(text);
      slot.items.push(
        parts && groups
          ? mapping(parts.named.map(({ name, number }) => [name, groups[number] ?? null]))
          : (text ?? null),
      );
    }
    if (!text || !slot.fillsUp) return;
    for (let row = this.records.length - 1; row >= 0; row--) {
      const record = this.records[row] as Cell[];
      if (record[at]?.length) break;
      record[at] = slot.isList ? slot.items.slice(-1) : text;
    }
  }

  private clear(all: boolean): void {
    for (const slot of this.slots) {
      if (!all && slot.fillsDown) continue;
      slot.text = undefined;
      if (slot.isList) slot.items = [];
    }
  }
}
