import type { Job, JobResult } from "../link/link.ts";
import { jidAt, newJid } from "../support/jid.ts";
import type { Store, Table } from "./store/store.ts";

export interface JobRecord extends Job {
  /** Every id that the target named or matched. */
  minions: string[];
  /** Those of them that it was not sent to. */
  away: string[];
}

/** Jobs and their returns, by job id. */
export class JobStore {
  private readonly jobs: Table<JobRecord>;
  private readonly returns: Table<JobResult>;

  constructor(store: Store) {
    this.jobs = store.table("jobs");
    this.returns = store.table("returns");
  }

  /** Stores the job under a job id that no other has, even if the clock was set back. */
  async add(job: Omit<JobRecord, "jid">): Promise<JobRecord> {
    for (;;) {
      const record = { ...job, jid: newJid() };
      if (await this.jobs.create(record.jid, record)) return record;
    }
  }

  update(record: JobRecord): Promise<void> {
    return this.jobs.put(record.jid, record);
  }

  async get(jid: string): Promise<JobRecord | undefined> {
    return /^\d{20}$/.test(jid) ? this.jobs.get(jid) : undefined;
  }

  async *all(): AsyncIterable<JobRecord> {
    for await (const [, record] of this.jobs.scan()) yield record;
  }

  /** False if this minion's return was stored before. */
  addReturn(jid: string, id: string, result: JobResult): Promise<boolean> {
    return this.returns.create(`${jid}/${id}`, result);
  }

  async returnsOf(jid: string): Promise<Map<string, JobResult>> {
    const results = new Map<string, JobResult>();
    for await (const [key, result] of this.returns.scan(`${jid}/`))
      results.set(key.slice(jid.length + 1), result);
    return results;
  }

  /** Removes what began more than `seconds` ago, except the jobs that `keep` names. */
  async expire(seconds: number, keep: (jid: string) => boolean): Promise<void> {
    const cutoff = jidAt(Math.max(0, Date.now() - seconds * 1000));
    for (const table of [this.jobs, this.returns]) {
      let removals: Promise<void>[] = [];
      for await (const key of table.keys()) {
        if (key >= cutoff) break;
        if (!keep(key.slice(0, cutoff.length))) removals.push(table.remove(key));
        if (removals.length >= 1000) removals = await Promise.all(removals).then(() => []);
      }
      await Promise.all(removals);
    }
  }
}
