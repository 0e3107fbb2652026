// The links of some devices, from their own answers or from the mine.
import { str } from "../../../../base/values/repr.ts";
import { isMapping } from "../../../../base/values/value.ts";
import type { Value } from "../../../../base/values/value.ts";
import type { LinkRow } from "../../../../client/results/topology.ts";
import { describeNoReturn } from "../../../../protocol/progress.ts";
import type { RunProgress } from "../../../../protocol/progress.ts";
import type { JobServices } from "../../../services/jobs/jobs.ts";
import type { MineStore } from "../../../services/mine.ts";
import type { TargetRequest } from "../../../services/minions/targeting.ts";
import { matchAllowed, noMatch } from "../allowed-minions.ts";
import { counting } from "../runner.ts";
import type { Run } from "../runner.ts";
import { joinLinks, minionsBehind } from "./links.ts";
import type { DeviceLink } from "./links.ts";
import { MinionNames } from "./names.ts";
import { advertisements } from "./neighbors.ts";
import { fields, macOf } from "./tables.ts";

export type NetServices = Pick<JobServices, "config" | "jobs" | "keys" | "minions"> & { mine: MineStore };

export interface Survey {
  links: DeviceLink[];
  names: MinionNames;
  /** The accepted minions that the target means, or may mean. */
  devices: string[];
  asked: ReadonlySet<string>;
  /** When each device gave the oldest of its answers that count, in milliseconds since 1970. */
  times: ReadonlyMap<string, number>;
  /** The devices whose neighbours are not known, or not all, each with the reason. */
  unknown: ReadonlyMap<string, string>;
}

/** With `isAbsent`, the device does not have that getter, which is no fault while it has the other. */
type Reading = { out: Value; time: number } | { reason: string; isAbsent?: boolean };
type Reader = (fun: string, ids: string[]) => Promise<Map<string, Reading>>;

const PROTOCOLS = ["lldp", "cdp"] as const;

/** With `maxAge`, in seconds, the mine is read, and no device is asked. */
export async function survey(
  run: Run,
  services: NetServices,
  target: TargetRequest,
  maxAge?: number,
): Promise<Survey> {
  const { keys, minions } = services;
  // An operator's own runner may call this one for anybody.
  const limits =
    run.limits?.user.named("net.topology") && run.limits.isLimitedOnMinions ? run.limits : undefined;
  const allowed = (fun: string, ids: readonly string[]): string[] =>
    ids.filter((id) => limits?.user.mayRunOn(id, fun) ?? true);
  const match = matchAllowed(services, target, "net.lldp", limits);
  const { matched: ids, undecided } = match;
  if (ids.length + undecided.length === 0) throw noMatch(services, "net.lldp", limits);

  const source = maxAge === undefined ? fromDevices(run, services) : fromMine(services.mine, maxAge);
  const read = (fun: string): Promise<Map<string, Reading>> => {
    const own = allowed(fun, ids);
    return own.length > 0 ? source(fun, own) : Promise.resolve(new Map<string, Reading>());
  };
  const readings = await Promise.all(PROTOCOLS.map((protocol) => read(`net.${protocol}`)));
  const unknown = new Map([
    ...undecided.map((id) => [id, describeNoReturn("undecided")] as const),
    ...match.unknown.map((id) => [id, describeNoReturn("no key")] as const),
  ]);
  const times = new Map<string, number>();
  const heard = ids.flatMap((id) => {
    const own = readings.map((each) => each.get(id));
    const faults = own.flatMap((each) => (each && "reason" in each ? each : []));
    const answered = own.flatMap((each) => (each && "out" in each ? each.time : []));
    const hasAnswer = answered.length > 0;
    if (hasAnswer) times.set(id, Math.min(...answered));
    const fault = faults.find(({ isAbsent }) => !isAbsent) ?? (hasAnswer ? undefined : faults[0]);
    if (fault) unknown.set(id, fault.reason);
    return own.flatMap((each, at) =>
      each && "out" in each ? advertisements(id, PROTOCOLS[at]!, each.out) : [],
    );
  });

  const inService = keys.accepted().filter((id) => !minions.isRetired(id));
  const names = new MinionNames(allowed("net.lldp", inService).map((id) => minions.candidate(id, true)));
  const named = minionsBehind(heard, names);
  const needsChassis = heard.some(
    (each) =>
      !named.has(each) &&
      macOf(each.chassis) &&
      (each.name ? names.advertising(each.name).length > 1 : each.namesPort),
  );
  for (const [id, reading] of needsChassis ? await read("net.interfaces") : [])
    if ("out" in reading) addOwnMacs(names, id, reading.out);
  const asked = new Set([...ids, ...unknown.keys()]);
  return { links: joinLinks(heard, names), names, devices: [...ids, ...undecided], asked, times, unknown };
}

/** `out` is what net.interfaces gave. A chassis id is often the address of one of them. */
export function addOwnMacs(names: MinionNames, id: string, out: Value): void {
  for (const [, port] of fields(out))
    names.addChassis((isMapping(port) && macOf(port.mac_address)) || "", id);
}

export function linkRow({ near, far }: DeviceLink, { asked, unknown }: Survey): LinkRow {
  const heard = [...near.heard, ...(far?.heard ?? [])];
  const wasRead = near.isManaged && asked.has(near.neighbor) && !unknown.has(near.neighbor);
  return {
    device: near.device,
    interface: near.port,
    neighbor: near.neighbor,
    neighbor_interface: far?.port ?? near.remotePort,
    protocols: PROTOCOLS.filter((protocol) => heard.some((each) => each.protocol === protocol)),
    managed: near.isManaged,
    one_sided: far ? false : wasRead ? true : null,
  };
}

function fromDevices(run: Run, { jobs }: NetServices): Reader {
  const { user, cause, timeout, gone } = run;
  return async (fun, ids) => {
    const readings = new Map<string, Reading>(ids.map((id) => [id, { reason: describeNoReturn("unknown") }]));
    const onProgress = (progress: RunProgress): void => {
      if ("result" in progress) readings.set(progress.id, readingOf(fun, progress.result.return));
      else if ("silence" in progress)
        readings.set(progress.id, { reason: describeNoReturn(progress.silence) });
    };
    await jobs.publish(
      { tgt: ids, tgt_type: "list", calls: [{ fun }], user, cause },
      { timeout, onProgress: counting(run, fun, onProgress), gone },
    );
    return readings;
  };
}

function fromMine(mine: MineStore, maxAge: number): Reader {
  return async (fun, ids) => {
    const absent = { reason: `The mine has no ${fun} from it.`, isAbsent: true };
    const readings = new Map<string, Reading>(ids.map((id) => [id, absent]));
    for await (const [id, { data, time }] of mine.each({ tgt: ids, tgt_type: "list" }, fun)) {
      const age = (Date.now() - time) / 1000;
      const reason = `Its ${fun} in the mine is ${Math.ceil(age)} s old, and max_age is ${maxAge}.`;
      readings.set(id, age > maxAge ? { reason } : readingOf(fun, data, time));
    }
    return readings;
  };
}

function readingOf(fun: string, returned: Value, time = Date.now()): Reading {
  if (isMapping(returned) && returned.result === true && isMapping(returned.out))
    return { out: returned.out, time };
  const reason = str((isMapping(returned) && returned.comment) || returned);
  return {
    reason,
    isAbsent: reason.startsWith(`${fun} is not supported`) || reason.startsWith(`'${fun}' is not available`),
  };
}
