// The one table: sorted by its headings, one line to a row, and as quick with 10,000 rows as with ten.
import "./table.css";
import type { ComponentChildren, VNode } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { cellText } from "../../tables/table.ts";
import { param, setParams } from "../app/location.ts";
import { sortedRows } from "./columns.ts";
import type { TableColumn } from "./columns.ts";
import { Icon } from "./icon.tsx";
import { useVisibleRows } from "./visible-rows.ts";

const ROW_REM = 2;
const MAX_WIDTH = 48;
/** Prose gives way down to this before the table scrolls sideways. */
const PROSE_WIDTH = 16;

/** Far more than a cell shows. Filters and exports have the whole text. */
const MAX_CHARACTERS = 2000;

interface TableProps<Row> {
  /** What the rows are, for a screen reader. */
  label: string;
  rows: readonly Row[];
  /** Keep the same list from one render to the next, or the rows are sorted each time. */
  columns: TableColumn<Row>[];
  rowKey: (row: Row) => string;
  /** What stands in the place of no rows. */
  empty: ComponentChildren;
  /** The URL's parameter for the order. Two tables in one view need two. */
  sortParam?: string;
  /** The key of the row that is chosen. */
  current?: string;
}

export function DataTable<Row>(props: TableProps<Row>): VNode {
  const { label, columns, rowKey, sortParam = "sort" } = props;
  const sort = param(sortParam);
  const rows = useMemo(() => sortedRows(props.rows, columns, sort), [props.rows, columns, sort]);
  const widths = useWidths(props.rows, columns);
  const scroller = useRef<HTMLDivElement>(null);
  const { start, end, above, below } = useVisibleRows(scroller, rows.length, ROW_REM);
  const sortBy = (key: string): void =>
    setParams({ [sortParam]: sort === key ? `-${key}` : sort === `-${key}` ? "" : key });
  if (rows.length === 0) return <div class="table card">{props.empty}</div>;
  return (
    <div class="table card" ref={scroller} tabIndex={0} role="group" aria-label={label}>
      <table
        aria-rowcount={rows.length + 1}
        style={{ minWidth: `${widths.reduce((sum, { least }) => sum + least, 0)}ch` }}
      >
        <caption class="unseen">{label}</caption>
        <colgroup>
          {widths.map(({ least, takesRest }) => (
            <col style={{ width: takesRest ? "auto" : `${least}ch` }} />
          ))}
        </colgroup>
        <thead>
          <tr aria-rowindex={1}>
            {columns.map(({ key, label: heading, kind }) => {
              const order = sort === key ? "ascending" : sort === `-${key}` ? "descending" : undefined;
              return (
                <th scope="col" class={kind} aria-sort={order}>
                  <button type="button" onClick={() => sortBy(key)}>
                    {heading}
                    {order && <Icon name={order === "ascending" ? "up" : "down"} />}
                  </button>
                </th>
              );
            })}
          </tr>
        </thead>
        <tbody onKeyDown={moveByArrows} onMouseOver={titleIfCut}>
          {above > 0 && <tr key=" above" aria-hidden="true" style={{ height: `${above}px` }} />}
          {rows.slice(start, end).map((row, at) => (
            <tr
              key={rowKey(row)}
              aria-rowindex={start + at + 2}
              aria-current={rowKey(row) === props.current || undefined}
            >
              {columns.map(({ value, cell, kind }) => (
                <td class={kind}>{cell ? cell(row) : cutShort(cellText(value(row)))}</td>
              ))}
            </tr>
          ))}
          {below > 0 && <tr key=" below" aria-hidden="true" style={{ height: `${below}px` }} />}
        </tbody>
      </table>
    </div>
  );
}

type Width = { least: number; takesRest: boolean };

export const cutShort = (text: string): string =>
  text.length > MAX_CHARACTERS ? `${text.slice(0, MAX_CHARACTERS)}…` : text;

/** In `ch`. They only grow, so that columns stay put while a filter is typed. */
function useWidths<Row>(rows: readonly Row[], columns: TableColumn<Row>[]): Width[] {
  const widest = useRef(new Map<string, number>()).current;
  const measure = ({ key, label, value, width, kind }: TableColumn<Row>): Width => {
    if (kind === "prose") return { least: PROSE_WIDTH + 4, takesRest: true };
    let most = Math.max(label.length + 1, width ?? widest.get(key) ?? 0);
    if (width === undefined) for (const row of rows) most = Math.max(most, cellText(value(row)).length);
    widest.set(key, most);
    return { least: Math.min(most, width ? most : MAX_WIDTH) + 4, takesRest: false };
  };
  return useMemo(() => columns.map(measure), [rows, columns]);
}

function moveByArrows(event: KeyboardEvent): void {
  const row = event.target instanceof Element ? event.target.closest("tr") : null;
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
  const target = next?.querySelector<HTMLElement>("a, button, input");
  if (!target || (event.target as Element).closest("dialog")) return;
  event.preventDefault();
  target.focus();
}

function titleIfCut({ target }: MouseEvent): void {
  const cell = target instanceof Element ? target.closest("td") : null;
  if (cell) cell.title = cell.scrollWidth > cell.clientWidth ? cell.innerText : "";
}
