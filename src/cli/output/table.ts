// Prints results as rows: for a terminal, as CSV or as a workbook. Loaded only when one of them is asked for.
import { ArgumentError } from "../../base/errors.ts";
import { csvOf, withByteOrderMark } from "../../tables/csv.ts";
import type { DeviceFields } from "../../tables/fields.ts";
import type { FlatRows } from "../../tables/flatten.ts";
import { deviceRows, runnerRows } from "../../tables/results.ts";
import type { DeviceReturns } from "../../tables/device-rows.ts";
import { TableSelection } from "../../tables/selection.ts";
import type { TableChoices } from "../../tables/selection.ts";
import { cellText, SHEET_LIMITS } from "../../tables/table.ts";
import type { Table } from "../../tables/table.ts";
import { xlsxOf } from "../../tables/write-xlsx.ts";
import type { Value } from "../../base/values/value.ts";
import type { Call } from "../../protocol/job.ts";
import { UsageError } from "../flags/values.ts";
import { StatusLine } from "./status-line.ts";
import { paint } from "./terminal.ts";
import type { OutputOptions } from "./terminal.ts";

/** One long cell must not pad every other row to its width. */
const MAX_PADDING = 100;
const CELLS_IN_A_SECOND = 200_000;

/** What a table is of. A runner that has not run has no `result`. */
export type TableSubject = DeviceReturns | { runner: Call; result?: Value };

/** Gives those devices' grains and pillar. */
export type FieldReader = (ids: string[], names: string[]) => Promise<DeviceFields>;

export interface TableTarget {
  format: string;
  options: OutputOptions;
  /** Whether a file begins here. */
  isFileStart: boolean;
  write(data: string | Uint8Array): void;
  notice(text: string): void;
}

export class TableOutput {
  readonly selection: TableSelection;

  constructor(
    choices: TableChoices,
    private readonly readFields?: FieldReader,
  ) {
    this.selection = asUsage(() => new TableSelection(choices));
  }

  /** Before the job is sent: refuses the columns that are known not to exist. */
  check(subject: TableSubject): void {
    asUsage(() => this.selection.check(rowsOf(subject)));
  }

  /** Returns whether nothing failed. */
  async print(subject: TableSubject, target: TableTarget): Promise<boolean> {
    const { selection } = this;
    const flat = rowsOf(subject);
    let table: Table;
    try {
      asUsage(() => selection.check(flat));
      const { fields: names } = selection;
      const fields = names.length > 0 ? await this.readFields?.(selection.devicesIn(flat), names) : {};
      table = selection.apply(flat, fields);
    } catch (error) {
      // The function has run, and what it returned must not be lost to a misspelt name, or to a master that has gone.
      await write(new TableSelection({}).apply(flat), target);
      target.notice("The table is shown whole, with no choice of columns, filter or sort.");
      throw error;
    }
    await write(table, target);
    return !flat.hasFailed && flat.rows.every(({ error }) => error === undefined);
  }
}

export function aligned({ columns, rows }: Table, options: OutputOptions): string {
  const lines = [columns.map((name) => cell(name).toUpperCase()), ...rows.map((row) => row.map(cell))];
  const widths = columns.map((_, at) =>
    lines.reduce((widest, line) => Math.max(widest, Math.min(MAX_PADDING, line[at]!.length)), 0),
  );
  const last = columns.length - 1;
  const texts = lines.map((line) =>
    line.map((text, at) => (at < last ? text.padEnd(widths[at]!) : text)).join("  "),
  );
  texts[0] = paint(texts[0]!, "cyan", options);
  return `${texts.join("\n")}\n`;
}

async function write(table: Table, target: TableTarget): Promise<void> {
  const { format, notice } = target;
  if (format === "xlsx") return target.write(await workbookOf(table, notice));
  if (table.columns.length === 0) return;
  if (format === "table") return target.write(aligned(table, target.options));
  const csv = csvOf(table);
  target.write(target.isFileStart ? withByteOrderMark(csv) : csv);
  const isLong = (each: Value): boolean => typeof each === "string" && each.length > SHEET_LIMITS.characters;
  if (table.rows.length >= SHEET_LIMITS.rows)
    notice(
      `A spreadsheet opens only the first ${SHEET_LIMITS.rows} rows of this; --out=xlsx uses more sheets.`,
    );
  if (table.rows.some((row) => row.some(isLong)))
    notice(`A cell has more than the ${SHEET_LIMITS.characters} characters that a spreadsheet holds.`);
}

async function workbookOf(table: Table, notice: TableTarget["notice"]): Promise<Uint8Array> {
  const status = new StatusLine(() => `making a workbook of ${table.rows.length} rows`);
  if (table.rows.length * table.columns.length > CELLS_IN_A_SECOND) status.draw();
  const losses: string[] = [];
  const workbook = await xlsxOf(table, (loss) => losses.push(loss)).finally(() => status.end());
  losses.forEach((loss) => notice(loss));
  return workbook;
}

function rowsOf(subject: TableSubject): FlatRows {
  return "runner" in subject ? runnerRows(subject.runner, subject.result) : deviceRows(subject);
}

function cell(value: Value): string {
  const text = cellText(value);
  const words = text.replace(/\p{Cc}+/gu, " ").trim();
  // A line of config is read by its indentation.
  return words ? /^[ \t]*/.exec(text)![0].replaceAll("\t", "  ") + words : "-";
}

function asUsage<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof ArgumentError ? new UsageError(error.message) : error;
  }
}
