import { maskJob, maskResult } from "../../link/job-secrets.ts";
import type { GitCommits, Job, JobResult, JobReturn } from "../../protocol/job.ts";
import { sha256 } from "../../base/files.ts";
import { jidAt, newJid, startOf } from "../../base/jid.ts";
import { isListed } from "../../base/maps.ts";
import { gather, readEach } from "./large-results.ts";
import type { Store, StoreTable } from "./store.ts";

/** The reactions that an event or a job follows from. */
export interface Cause {
  /** Names the event that began the chain. */
  root: string;
  steps: string[];
  /** How often a step has come round again. */
  repeats: number;
}

export interface JobRecord extends Job {
  /** Every id that the target named or matched. */
  minions: string[];
  /** Those of them that it was not sent to. */
  away: string[];
  /** Stored with the job, and never sent to a minion. */
  cause?: Cause;
  /** The seconds that its sender gave minions to answer, if that is not the master's `timeout`. */
  timeout?: number;
  /** Every minion that it was sent to had said that the function has a dry run, and that was asked for. */
  isDryRun?: true;
  /** What it was served from git. */
  commits?: GitCommits;
  /** For a job that a minion started itself, the id that it gave. */
  ownJid?: string;
  /** Set on a record of format 1, which was masked by fewer forms. It and its returns are masked as they are read. */
  format?: 1;
}

type Stored = Omit<JobRecord, "format"> & { format?: 1 | 2 };

const toStored = (record: JobRecord): Stored => ({ format: 2, ...record });

function fromStored({ format, ...record }: Stored): JobRecord {
  return format === 2 ? record : { ...maskJob(record, record.minions), format: 1 };
}

const MAX_SKEW_MS = 3_600_000;
const LEAP_MS = 60_000;
const RECENT_MS = 2000;

/** Jobs and their returns, by job id. */
export class JobStore {
  private readonly jobs: StoreTable<Stored>;
  private readonly returns: StoreTable<JobResult>;
  /** The wall clock less the monotonic one, and when the two last agreed on it. */
  private clock = { offset: Date.now() - performance.now(), agreed: performance.now() };
  private readonly recently = new Map<string, Promise<JobRecord | undefined>>();

  constructor(
    private readonly store: Store,
    private readonly isRemote = false,
  ) {
    this.jobs = store.table("jobs");
    this.returns = store.table("returns");
  }

  /** Stores the job under a job id that no other has, even if the clock was set back. */
  async add(job: Omit<JobRecord, "jid">): Promise<JobRecord> {
    for (;;) {
      const record = { ...job, jid: newJid() };
      if (await this.jobs.create(record.jid, toStored(record))) return record;
    }
  }

  /**
   * Stores a job that a minion started itself, and gives its id. Minions choose theirs apart, so one that is taken
   * moves on by steps that a second delivery of the same return would take too.
   */
  async addOwn(
    id: string,
    ownJid: string,
    own: NonNullable<JobReturn["own"]> & Pick<JobRecord, "commits">,
  ): Promise<string> {
    const started = /^\d{20}$/.test(ownJid) ? startOf(ownJid).getTime() : NaN;
    // One from the future would never expire.
    const isSound = started >= 0 && started < Date.now() + MAX_SKEW_MS;
    const job = { ...own, ownJid, tgt: id, tgt_type: "glob", user: "schedule", minions: [id], away: [] };
    if (!isSound) return (await this.add(job)).jid;
    for (let [jid, tries] = [ownJid, 1]; ; tries++) {
      if (await this.jobs.create(jid, toStored({ ...job, jid }))) return jid;
      const holder = await this.jobs.get(jid);
      if (holder?.ownJid === ownJid && holder.tgt === id) return jid;
      const micros = parseInt(sha256(`${id}/${tries}`).slice(0, 8), 16) % (10_000 * tries);
      jid = jidAt(started + Math.floor(micros / 1000), micros % 1000);
    }
  }

  update(record: JobRecord): Promise<void> {
    this.recently.delete(record.jid);
    return this.jobs.put(record.jid, toStored(record));
  }

  async get(jid: string): Promise<JobRecord | undefined> {
    const record = /^\d{20}$/.test(jid) ? await this.jobs.get(jid) : undefined;
    return record && fromStored(record);
  }

  /** As `get`, but a burst of returns shares one read: a record lists every minion of its job. */
  recent(jid: string): Promise<JobRecord | undefined> {
    const known = this.recently.get(jid);
    if (known) return known;
    const [reading, forget] = [this.get(jid), (): void => void this.recently.delete(jid)];
    this.recently.set(jid, reading);
    reading.then((record) => (record ? setTimeout(forget, RECENT_MS).unref() : forget()), forget);
    return reading;
  }

  async *all(): AsyncIterable<JobRecord> {
    for await (const [, record] of this.jobs.scan()) yield fromStored(record);
  }

  /** The jobs below `before`, newest first. One that does not hold each of the texts may come with no record. */
  async *newestFirst(before: string, texts: string[]): AsyncIterable<[jid: string, record?: JobRecord]> {
    const older = async (): Promise<string[]> =>
      (await gather(this.jobs.keys())).filter((jid) => jid < before);
    const found =
      this.jobs.scanBack?.(before, texts) ??
      readEach((await older()).reverse(), (jid) => this.jobs.get(jid), this.isRemote);
    for await (const [jid, stored] of found) yield [jid, stored && fromStored(stored)];
  }

  /** False if this minion's return was stored before. */
  addReturn(jid: string, id: string, result: JobResult): Promise<boolean> {
    return this.returns.create(`${jid}/${id}`, result);
  }

  returnOf(jid: string, id: string): Promise<JobResult | undefined> {
    return this.returns.get(`${jid}/${id}`);
  }

  /** One minion's returns, for those of the jobs that have one. */
  returnsFrom(id: string, jids: string[]): AsyncGenerator<[jid: string, result: JobResult]> {
    return readEach(jids, (jid) => this.returnOf(jid, id), this.isRemote);
  }

  /** In the order of their ids, and few in memory at a time. */
  eachReturn({
    jid,
    calls,
    minions,
    away,
    format,
  }: JobRecord): AsyncGenerator<[id: string, result: JobResult]> {
    // By id, since NATS finds a prefix only by going through the returns of every job.
    const ids = minions.filter((id) => !isListed(away, id)).sort();
    const read = async (id: string): Promise<JobResult | undefined> => {
      const result = await this.returnOf(jid, id);
      return result && format === 1 ? maskResult(calls, result, [id]) : result;
    };
    return readEach(ids, read, this.isRemote);
  }

  /** Removes what began more than `seconds` ago, except the jobs that `keep` names. 0 keeps all. */
  async expire(seconds: number, keep: (jid: string) => boolean): Promise<void> {
    if (this.store.keepJobsFor) return this.store.keepJobsFor(seconds);
    if (seconds === 0) return;
    const cutoff = jidAt(Math.max(0, this.trustedNow(seconds) - seconds * 1000));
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

  /** A clock that leaps ahead would expire every job at once. So a leap counts only when it has lasted `seconds`. */
  private trustedNow(seconds: number): number {
    const now = performance.now();
    const offset = Date.now() - now;
    if (offset - this.clock.offset < LEAP_MS || now - this.clock.agreed > seconds * 1000)
      this.clock = { offset, agreed: now };
    return now + this.clock.offset;
  }
}
