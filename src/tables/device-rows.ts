// The rows of a job's returns. It is handed the layouts, so that the console can use it without the getters.
import { sortedNaturally } from "../base/values/key-order.ts";
import { isMapping, own } from "../base/values/value.ts";
import type { Mapping, Value } from "../base/values/value.ts";
import type { RowLayout } from "../network/getters/getter.ts";
import type { Call } from "../protocol/job.ts";
import { FlatRows } from "./flatten.ts";
import { cellText } from "./table.ts";

export interface FunctionLayout extends RowLayout {
  /** The field that is false when the job fails its check. */
  verdict?: string;
  /** Its comment only counts the rows, and a failure has rows too. */
  isSummedUp?: boolean;
}

/** What each device returned for some calls. For one that did not return, that is the reason, and it has failed. */
export interface DeviceReturns {
  calls: readonly Call[];
  returns: ReadonlyMap<string, Value>;
  failed?: ReadonlySet<string>;
}

const NO_ROWS = "no rows";

/** With no returns, it still has the columns that can be known ahead. */
export function rowsByLayouts(
  { calls, returns, failed }: DeviceReturns,
  layouts: (FunctionLayout | undefined)[],
): FlatRows {
  const flat = new FlatRows();
  const isCompound = calls.length > 1;
  flat.cellsOf({ minion: null, ...(isCompound && { function: null }) });
  for (const layout of layouts) if (layout) flat.declare(layout);
  flat.isDeclared &&= layouts.every((layout) => layout?.shape);

  /** Returns whether the result itself says that it failed. */
  const add = (result: Value, at: number, about: Mapping, hasFailed: boolean): boolean => {
    const [layout, cells] = [layouts[at], flat.cellsOf(about)];
    const error = reasonIn(result, hasFailed || layout?.shape !== undefined);
    if (layout?.isSummedUp && isWrapped(result)) {
      flat.add(result.out ?? null, layout, cells);
      if (error === undefined) return false;
    }
    if (error !== undefined) return (flat.rows.push({ cells, error }), true);
    const [out, comment] = isWrapped(result) ? [result.out ?? null, cellText(result.comment)] : [result, ""];
    if (!flat.add(out, layout ?? inferredLayout(out), cells, comment || undefined))
      flat.rows.push({ cells, note: comment || NO_ROWS });
    return layout?.verdict !== undefined && isMapping(out) && own(out, layout.verdict) === false;
  };

  for (const minion of sortedNaturally(returns.keys())) {
    const [result, hasFailed] = [returns.get(minion) ?? null, failed?.has(minion) ?? false];
    const told =
      isCompound && isMapping(result)
        ? calls.map(({ fun }, at) => add(own(result, fun) ?? null, at, { minion, function: fun }, false))
        : [add(result, 0, { minion }, hasFailed)];
    flat.hasFailed ||= hasFailed;
    if (hasFailed && !told.includes(true))
      flat.rows.push({ cells: flat.cellsOf({ minion }), error: "The job failed on this minion." });
  }
  return flat;
}

/** A row for each item of a list, for each entry of a mapping of records, or else one row. */
export function inferredLayout(result: Value): RowLayout {
  const values = isMapping(result) ? Object.entries(result) : [];
  const isRecords = (value: Value): boolean => [value].flat().every(isMapping);
  if (values.length === 0 || !values.every(([, value]) => isRecords(value))) return { path: "*" };
  return { path: values.every(([key]) => key.includes("_|-")) ? "{state}" : "{key}/*" };
}

/** Salt's shape for what is read from a device. */
export function isWrapped(result: Value): result is Mapping {
  return isMapping(result) && typeof result.result === "boolean" && "comment" in result && "out" in result;
}

function reasonIn(result: Value, textIsReason: boolean): string | undefined {
  if (typeof result === "string") return textIsReason ? result || "It failed." : undefined;
  if (!isMapping(result) || result.result !== false) return undefined;
  return cellText(result.comment) || `It failed: ${cellText(result)}`;
}
