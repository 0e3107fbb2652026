// The rows of a job's returns, and of a runner's result.
import { isMapping, own } from "../base/values/value.ts";
import type { Mapping, Value } from "../base/values/value.ts";
import type { Call } from "../protocol/job.ts";
import { inferredLayout, rowsByLayouts } from "./device-rows.ts";
import type { DeviceReturns } from "./device-rows.ts";
import { FlatRows } from "./flatten.ts";
import { argumentOf, functionLayout, runnerLayout } from "./layouts.ts";
import { cellText } from "./table.ts";

const FAILURE =
  /^(ERROR\b|Minion did not return|Passed invalid arguments|The minion function caused)|^'\S+' is not available/;
const NOT_STORED = "No return is stored: the job was not sent to it, or it has not returned yet.";

export function deviceRows(returns: DeviceReturns): FlatRows {
  return rowsByLayouts(returns, returns.calls.map(functionLayout));
}

/** With no `result`, it has the columns that can be known ahead. */
export function runnerRows(call: Call, result?: Value): FlatRows {
  if (call.fun === "jobs.list_job" && isMapping(result)) return deviceRows(storedReturns(result));
  const asked = functionsAskedBy(call);
  if (asked.length === 1) {
    const returns = new Map(isMapping(result) ? Object.entries(result) : []);
    // These runners give no return codes, so a failure is told by its words.
    const failed = [...returns].flatMap(([id, value]) =>
      typeof value === "string" && FAILURE.test(value) ? id : [],
    );
    return deviceRows({ calls: asked, returns, failed: new Set(failed) });
  }
  const flat = new FlatRows();
  if (result === undefined) return flat;
  // Some give text in place of their data, if asked to.
  const layout = typeof result === "string" ? undefined : runnerLayout(call.fun);
  flat.add(result, layout ?? inferredLayout(result));
  if (call.fun === "net.topology" && isMapping(result) && isMapping(result.unknown))
    for (const [device, reason] of Object.entries(result.unknown))
      flat.rows.push({ cells: flat.cellsOf({ device }), error: cellText(reason) });
  return flat;
}

/** For the runners that give a function's returns by minion. */
function functionsAskedBy(call: Call): Call[] {
  if (call.fun !== "mine.get" && call.fun !== "salt.execute") return [];
  return (argumentOf(call, "fun", 1)?.split(",") ?? []).map((fun) => ({ fun }));
}

function storedReturns({
  Function: fun,
  Arguments: args,
  Minions: ids,
  Result: results,
}: Mapping): DeviceReturns {
  const lists = (Array.isArray(fun) ? args : [args]) as Value[][];
  const calls = [fun].flat().map((each, at) => ({ fun: String(each), arg: lists[at] }));
  const [returns, failed] = [new Map<string, Value>(), new Set<string>()];
  for (const id of ids as string[]) {
    const stored = own(results as Mapping, id);
    returns.set(id, isMapping(stored) ? (stored.return ?? null) : NOT_STORED);
    if (!isMapping(stored) || stored.retcode !== 0) failed.add(id);
  }
  return { calls, returns, failed };
}
