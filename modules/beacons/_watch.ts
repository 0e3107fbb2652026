// What the built-in beacons share: reading their config, calling a function, and naming the parts of its answer.
import {
  __salt__,
  CommandError,
  COMMON_KEYS,
  currentRetcode,
  declaredKeyOf,
  isMapping,
  kw,
  prefixErrors,
  read,
  reportsFailure,
  setRetcode,
  toValue,
  whyUnavailable,
} from "brine/internal";
import type { Mapping, Value } from "brine/internal";

export interface BeaconQuery {
  fun: string;
  args: Value[];
  kwargs: Mapping;
}

/** The items of the config that are the beacon's own. */
export function ownItems(config: Mapping[]): [string, Value][] {
  return config.flatMap((item) => Object.entries(item)).filter(([key]) => !COMMON_KEYS.includes(key));
}

export const DAMPING = { type: "integer", default: 1, min: 1 } as const;

export function readQuery(fun: string, args?: Value, kwargs?: Value): BeaconQuery {
  const missing = whyUnavailable("modules", fun);
  if (missing) throw new CommandError(missing);
  return {
    fun,
    args: read("list", args ?? [], "strict", fun, "args"),
    kwargs: read("mapping", kwargs ?? {}, "strict", fun, "kwargs"),
  };
}

/** Throws if the function fails in any way: what a failure returns says nothing about the device. */
export async function ask({ fun, args, kwargs }: BeaconQuery): Promise<{ whole: Value; out: Value }> {
  setRetcode(0);
  const whole = await prefixErrors(`${fun}: `, async () =>
    toValue(await __salt__[fun]?.(...(toValue(args) as Value[]), kw(toValue(kwargs) as Mapping))),
  );
  const { result, comment, out } = isMapping(whole) ? whole : ({} as Mapping);
  if (reportsFailure(whole) || currentRetcode() !== 0)
    throw new CommandError(`${fun}: ${typeof comment === "string" && comment ? comment : "it failed"}`);
  return { whole, out: result === undefined || out === undefined ? whole : out };
}

/** For a row that is no getter's: the first of these groups that it has any of names it. */
const ROW_NAMES = [["name"], ["id"], ["remote"], ["remote_address"], ["interface", "vlan", "mac", "ip"]];

/** The parts of a mapping or a list, by name. A row keeps its name when the rows around it come, go or move. */
export function parts(value: Mapping | Value[]): Map<string, Value> {
  if (isMapping(value)) return new Map(Object.entries(value));
  const counts = new Map<string, number>();
  return new Map(
    value.map((row, position) => {
      const name = rowName(row) ?? String(position);
      const count = (counts.get(name) ?? 0) + 1;
      counts.set(name, count);
      return [count === 1 ? name : `${name}#${count}`, row];
    }),
  );
}

function rowName(row: Value): string | undefined {
  if (!isMapping(row)) return typeof row === "object" ? undefined : String(row);
  return [declaredKeyOf(row), ...ROW_NAMES]
    .map((keys) =>
      keys
        .map((key) => row[key])
        .filter((part) => part !== undefined && typeof part !== "object")
        .join(","),
    )
    .find(Boolean);
}
