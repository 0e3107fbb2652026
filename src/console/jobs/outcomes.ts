// What has become of a job on each device, with equal results grouped as they come.
import { getOrCreate } from "../../base/maps.ts";
import { dumpJson } from "../../base/values/json.ts";
import { isMapping, mapping } from "../../base/values/value.ts";
import type { Mapping, Value } from "../../base/values/value.ts";
import type { JobProgress } from "../../client/results/jobs.ts";

export type DeviceReturn = JobProgress["returns"][number];
export type Silence = "waiting" | "no_return" | "not_sent";

export type ShownJob = Pick<JobProgress, "job" | "calls" | "layouts"> & { outcomes: JobOutcomes };

export interface ResultGroup {
  /** In the order of arrival. */
  number: number;
  ids: string[];
  hasFailed: boolean;
  value: Value;
  notice?: string;
}

export class JobOutcomes {
  readonly returns = new Map<string, DeviceReturn>();
  readonly silent = new Map<string, Silence>();
  readonly #groups = new Map<string, ResultGroup>();

  /** An answer may be older than a return that came by the stream, and never takes that back. */
  merge(progress: Pick<JobProgress, "returns" | Silence>): void {
    for (const each of progress.returns) this.add(each);
    for (const silence of ["waiting", "no_return", "not_sent"] as const)
      for (const id of progress[silence]) if (!this.returns.has(id)) this.silent.set(id, silence);
  }

  add(each: DeviceReturn): void {
    const { id, notice } = each;
    if (this.returns.has(id)) return;
    this.returns.set(id, each);
    this.silent.delete(id);
    const [hasFailed, value] = [each.retcode !== 0, withoutTimes(each.return)];
    const create = (): ResultGroup => ({ number: this.#groups.size, ids: [], hasFailed, value, notice });
    getOrCreate(this.#groups, dumpJson([hasFailed, notice, value]), create).ids.push(id);
  }

  idsThatAre(...silences: Silence[]): string[] {
    return [...this.silent].flatMap(([id, silence]) => (silences.includes(silence) ? [id] : []));
  }

  idsThatFailed(hasFailed: boolean): string[] {
    return [...this.#groups.values()].flatMap((group) => (group.hasFailed === hasFailed ? group.ids : []));
  }

  /** Failures first, and then the larger. */
  groups(): ResultGroup[] {
    return [...this.#groups.values()].sort(
      (a, b) => Number(b.hasFailed) - Number(a.hasFailed) || b.ids.length - a.ids.length,
    );
  }
}

export function isStateRun(value: Value): value is Record<string, Mapping> {
  const states = isMapping(value) ? Object.entries(value) : [];
  return states.length > 0 && states.every(([key, state]) => key.includes("_|-") && isMapping(state));
}

/** No two state runs would be equal with them. */
function withoutTimes(value: Value): Value {
  if (!isStateRun(value)) return value;
  return mapping(
    Object.entries(value).map(([key, { start_time: _start, duration: _duration, ...state }]) => [key, state]),
  );
}
