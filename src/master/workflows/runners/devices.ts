// The fleet at a glance. It asks proxies, never devices, so a device that hangs cannot slow it.
import { sortedNaturally } from "../../../base/values/key-order.ts";
import type { Mapping, Value } from "../../../base/values/value.ts";
import { awayStatus, statusIn } from "../../services/minions/device-states.ts";
import { isControl } from "../../services/minions/targeting.ts";
import type { TargetRequest } from "../../services/minions/targeting.ts";
import type { JobServices } from "../../services/jobs/jobs.ts";
import { REPORTED_STATES } from "../../services/minions/connection-history.ts";

export const DEVICE_STATES = [...REPORTED_STATES, "away", "silent", "no_key"];

export async function describeDevices(
  { jobs, minions }: Pick<JobServices, "jobs" | "minions">,
  target: TargetRequest,
  seconds: number,
): Promise<{ rows: [string, Mapping][]; controlsAway: string[] }> {
  const { matched: decided, undecided, unknown } = jobs.match(target);
  // Those that the target cannot decide are the ones most in need of a look.
  const all = [...decided, ...undecided];
  const matched = all.filter((id) => !isControl(minions, id));
  const answers = await jobs.waits.ask(matched, { fun: "proxy.status" }, seconds);
  const keyless = new Set(unknown);
  const rows = sortedNaturally([...matched, ...unknown]).map((id): [string, Mapping] => {
    const { grains } = minions.candidate(id);
    const status = keyless.has(id)
      ? { state: "no_key", reason: "the master has accepted no key for this id", since: undefined }
      : !answers.has(id) && !minions.isConnected(id)
        ? awayStatus(minions, id)
        : statusIn(answers.get(id), seconds);
    const { detected_platform: detected } = grains;
    const advice =
      typeof detected === "string" ? `found by platform: auto; write platform: ${detected}` : null;
    return [
      id,
      {
        state: status.state,
        since: timeOf(status.since),
        ...softwareOf(grains),
        last_refresh: timeOf(minions.lastSeen.get(id)?.refreshed),
        reason: status.reason ?? advice,
      },
    ];
  });
  return { rows, controlsAway: all.filter((id) => isControl(minions, id) && !minions.isConnected(id)) };
}

export function softwareOf(grains: Readonly<Mapping>): { os: Value; version: Value } {
  // "proxy" stands in until the device has been read.
  const [os = null, release = null] = [grains.os, grains.osrelease].map((each) =>
    each === "proxy" ? null : each,
  );
  // Some platforms give a whole sentence.
  return {
    os,
    version: /\bVersion ([^\s,]+)/.exec(String(grains.version))?.[1] ?? grains.version ?? release,
  };
}

/** A row for each connection change of each device, oldest first. */
export function describeHistory(
  { jobs, minions }: Pick<JobServices, "jobs" | "minions">,
  target: TargetRequest,
): [string, Mapping[]][] {
  const { matched, undecided } = jobs.match(target);
  return sortedNaturally([...matched, ...undecided]).map((id) => [
    id,
    minions.history
      .of(id)
      .toSorted((a, b) => a.time - b.time)
      .map(({ time, state, reason }) => ({ time: timeOf(time), state, reason: reason || null })),
  ]);
}

/** ISO 8601 in UTC, to the second. */
export function timeOf(time: unknown): string | null {
  // A proxy writes this form, and a date for each of 10,000 devices is slow.
  if (typeof time === "string" && /^[\d-]{10}T[\d:]{8}\.\d+Z$/.test(time)) return `${time.slice(0, 19)}Z`;
  const date = typeof time === "string" || typeof time === "number" ? new Date(time) : undefined;
  return date && !Number.isNaN(date.getTime()) ? `${date.toISOString().slice(0, 19)}Z` : null;
}
