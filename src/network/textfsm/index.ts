// TextFSM: templates that turn a command's output into records.
import { SourceError } from "../../base/errors.ts";
import { mapping } from "../../base/values/value.ts";
import type { Mapping } from "../../base/values/value.ts";
import { readIndex } from "./index-file.ts";
import type { TextfsmIndex } from "./index-file.ts";
import { runTemplate } from "./machine.ts";
import type { Cell } from "./machine.ts";
import { readTemplate } from "./template.ts";
import type { Template } from "./template.ts";

export interface TextfsmFile {
  text: string;
  /** How an error names it. */
  file: string;
}

/** Gives records with their keys in lower case. */
export type TextfsmParser = (text: string) => Promise<Mapping[]>;

/** Keeps what was last read from each of the `limit` files most recently used, for as long as its text is the same. */
function cached<T>(read: (text: string, file: string) => T, limit: number): (source: TextfsmFile) => T {
  const kept = new Map<string, { text: string; value: T }>();
  return ({ text, file }) => {
    const old = kept.get(file);
    const entry = old?.text === text ? old : { text, value: read(text, file) };
    kept.delete(file);
    if (kept.size >= limit) kept.delete(kept.keys().next().value ?? "");
    kept.set(file, entry);
    return entry.value;
  };
}

const templateOf = cached(readTemplate, 64);
export const indexOf: (source: TextfsmFile) => TextfsmIndex = cached(readIndex, 4);

/** The first template makes the records. Each later one adds its columns: by the Key values, or else row by row. */
export function parserOf(sources: readonly TextfsmFile[]): TextfsmParser {
  const templates = sources.map(templateOf);
  return async (text) => {
    const names: string[] = [];
    let keys: string[] = [];
    let rows: Cell[][] | undefined;
    for (const template of templates) {
      const own = template.columns.map(({ name }) => name.toLowerCase());
      const records = await runTemplate(template, text);
      if (keys.length === 0) keys = own.filter((_, at) => template.columns[at]?.options.has("Key"));
      const added = [...own.keys()].filter((at) => !names.includes(own[at] ?? ""));
      if (rows) {
        const partnerOf = partners(template, records, keys, names);
        rows = rows.map((row, number) => {
          const partner = partnerOf(row, number);
          return [...row, ...added.map((at) => partner?.[at] ?? "")];
        });
      } else rows = records;
      names.push(...added.map((at) => own[at] ?? ""));
    }
    const pairs = names.map((name): [string, Cell] => [name, ""]);
    return (rows ?? []).map((row) => {
      pairs.forEach((pair, at) => (pair[1] = row[at] ?? ""));
      return mapping(pairs);
    });
  };
}

/** Finds, for a row with the columns `names`, the one of `records` that belongs to it. */
function partners(
  { columns, file }: Template,
  records: Cell[][],
  keys: string[],
  names: string[],
): (row: Cell[], number: number) => Cell[] | undefined {
  if (keys.length === 0) return (_, number) => records[number];
  const keyReader = (header: string[]): ((row: Cell[]) => string) => {
    const absent = keys.find((key) => !header.includes(key));
    if (absent) throw new SourceError(`each template of an index row needs the Key value '${absent}'`, file);
    return (row) => JSON.stringify(keys.map((key) => row[header.indexOf(key)]));
  };
  const [left, right] = [keyReader(names), keyReader(columns.map(({ name }) => name.toLowerCase()))];
  const firstByKey = new Map(records.map((record) => [right(record), record] as const).reverse());
  return (row) => firstByKey.get(left(row));
}
