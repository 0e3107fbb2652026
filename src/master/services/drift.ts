// The last finding of each device's drift. A change of its status is an event.
import { CommandError } from "../../base/errors.ts";
import { DRIFT_STATUSES } from "../../protocol/drift.ts";
import type { DriftFinding, DriftStatus } from "../../protocol/drift.ts";
import type { Cause } from "../store/job-store.ts";
import { gather, readEach } from "../store/large-results.ts";
import type { Sealer } from "../store/sealed.ts";
import { hasLaterFormat } from "../store/store.ts";
import type { StoreTable } from "../store/store.ts";
import type { JobServices } from "./jobs/jobs.ts";

const FORMAT = 1;

/** Times are in milliseconds since 1970. It is masked. */
export interface DriftRecord extends DriftFinding {
  format: number;
  status: DriftStatus;
  /** Why it could not be checked. */
  comment: string;
  /** When its check began, and when the first one with this status did. */
  time: number;
  since: number;
}

type Services = Pick<JobServices, "bus" | "keys" | "minions">;

export class DriftFindings {
  /** So that a scrape reads nothing from the store. */
  private readonly statuses = new Map<string, DriftStatus>();

  private constructor(
    private readonly table: StoreTable<DriftRecord>,
    private readonly services: Services,
  ) {}

  static async open(sealed: Sealer, services: Services): Promise<DriftFindings> {
    const findings = new DriftFindings(sealed("drift"), services);
    await findings.table.follow((id, record) => findings.note(id, record));
    return findings;
  }

  /** Gives it as a record. It is not kept for an id with no key, or in place of a later one. */
  async keep(id: string, found: Omit<DriftRecord, "format" | "since">, cause?: Cause): Promise<DriftRecord> {
    const { bus, keys } = this.services;
    const { status, time, diff, unverified, states, comment } = found;
    let record: DriftRecord = { ...found, format: FORMAT, since: time };
    let [previous, isKept]: [DriftStatus | undefined, boolean] = [undefined, false];
    const stored = await this.table.update(id, (last) => {
      const isOutdated = last !== undefined && last.time > time && last.time <= Date.now();
      [previous, isKept] = [last?.status, keys.isAccepted(id) && !isOutdated];
      record = { ...record, since: last?.status === status ? Math.min(last.since, time) : time };
      return isKept ? record : last;
    });
    this.note(id, stored);
    const data = { id, status, previous: previous ?? null, diff, unverified, states, comment };
    if (isKept && status !== (previous ?? "clean"))
      bus.publish(`salt/drift/${id}/${status}`, data, cause, data);
    return record;
  }

  /** Of those that have been checked. */
  async of(ids: string[]): Promise<Map<string, DriftRecord>> {
    const records = new Map(await gather(readEach(ids, (id) => this.table.get(id), true)));
    for (const [id, { format }] of records)
      if (format > FORMAT) throw new CommandError(`the drift of ${id} ${hasLaterFormat(format, FORMAT)}`);
    return records;
  }

  statusOf(id: string): DriftStatus | undefined {
    return this.statuses.get(id);
  }

  count(): Map<DriftStatus, number> {
    const { keys, minions } = this.services;
    const counts = new Map(DRIFT_STATUSES.map((status) => [status, 0]));
    for (const [id, status] of this.statuses)
      if (keys.isAccepted(id) && !minions.isRetired(id) && counts.has(status))
        counts.set(status, counts.get(status)! + 1);
    return counts;
  }

  async forget(id: string): Promise<void> {
    if (this.statuses.delete(id)) await this.table.remove(id);
  }

  private note(id: string, record: DriftRecord | undefined): void {
    if (record) this.statuses.set(id, record.status);
    else this.statuses.delete(id);
  }
}
