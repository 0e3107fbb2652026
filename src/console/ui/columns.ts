// A table's columns, and sorting, filtering and saving rows by them.
import type { ComponentChildren } from "preact";
import { naturalKey } from "../../base/values/key-order.ts";
import type { Value } from "../../base/values/value.ts";
import { csvOf, withByteOrderMark } from "../../tables/csv.ts";
import { cellText } from "../../tables/table.ts";

export interface TableColumn<Row> {
  /** Its name in the URL and in a saved file. */
  key: string;
  label: string;
  /** What is sorted, filtered and saved. It is also what is shown, unless there is a `cell`. */
  value: (row: Row) => Value | undefined;
  cell?: (row: Row) => ComponentChildren;
  /** In characters. By default it fits the values. */
  width?: number;
  /** `prose` takes the room that the other columns leave, and is cut with an ellipsis. */
  kind?: "text" | "prose" | "code" | "number";
}

/** `sort` is a column's key, after `-` for the reverse order. Empty cells come last either way. */
export function sortedRows<Row>(
  rows: readonly Row[],
  columns: TableColumn<Row>[],
  sort: string,
): readonly Row[] {
  const column = columns.find(({ key }) => key === sort.replace(/^-/, ""));
  if (!column) return rows;
  const sign = sort.startsWith("-") ? -1 : 1;
  const keyed = rows.map((row) => {
    const value = column.value(row);
    const isNumber = typeof value === "number" || typeof value === "bigint";
    const key = isNumber ? value : naturalKey(cellText(value));
    return { row, key, rank: isNumber ? 0 : key === "" ? 2 : 1 };
  });
  keyed.sort((a, b) => a.rank - b.rank || sign * (a.key < b.key ? -1 : a.key > b.key ? 1 : 0));
  return keyed.map(({ row }) => row);
}

/** The rows that hold every word of the text, in any column and any case. */
export function rowsWith<Row>(
  rows: readonly Row[],
  columns: TableColumn<Row>[],
  text: string,
): readonly Row[] {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return rows;
  return rows.filter((row) => {
    const all = columns
      .map(({ value }) => cellText(value(row)))
      .join("\n")
      .toLowerCase();
    return words.every((word) => all.includes(word));
  });
}

export function saveCsv<Row>(name: string, rows: readonly Row[], columns: TableColumn<Row>[]): void {
  const cells = rows.map((row) => columns.map(({ value }) => value(row) ?? null));
  saveFile(`${name}.csv`, withByteOrderMark(csvOf({ columns: columns.map(({ key }) => key), rows: cells })));
}

export function saveFile(name: string, text: string): void {
  const link = document.createElement("a");
  [link.download, link.href] = [name, URL.createObjectURL(new Blob([text]))];
  link.click();
  URL.revokeObjectURL(link.href);
}
