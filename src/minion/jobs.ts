import { messageOf } from "../data/errors.ts";
import { mapping } from "../data/value.ts";
import type { Mapping } from "../data/value.ts";
import { describeCalls } from "../link/link.ts";
import type { Call, Job, JobResult } from "../link/link.ts";
import { execute } from "../loader/executors.ts";
import { argumentList, outcomeOf } from "../loader/outcome.ts";
import type { JobScope, Runtime, View } from "../loader/runtime.ts";
import { runAsJob, scopeIfAny } from "../loader/scope.ts";
import { invoke } from "../loader/signature.ts";
import { within } from "../support/time.ts";
import type { Connection } from "./connection.ts";

export interface JobOwner extends Runtime {
  readonly view: View & { device: Connection };
  /** Resolves when the minion has its first pillar and code. */
  readonly started: Promise<void>;
}

interface Running {
  job: Job;
  scope: JobScope;
  /** Lets go of the connections that the job has used. */
  releases: (() => void)[];
  /** Gives the job an outcome now, whatever its function goes on to do. */
  cutShort(reason: string): void;
  finished: Promise<JobResult>;
}

/** These tell a waiting master that a job is alive, so they wait for nothing. */
const URGENT = new Set(["saltutil.find_job", "saltutil.running"]);
const MAX_RUNNING = 10_000;

/** The one path of a job on a minion, whether the master or `brine-call` sent it. */
export class JobRunner {
  private readonly running = new Map<string, Running>();
  private refusal?: string;

  constructor(private readonly owner: JobOwner) {}

  /** Never rejects. The job counts as running until `deliver` is done with its result. */
  run(job: Job, deliver?: (result: JobResult) => Promise<void>): Promise<JobResult> {
    const scope: JobScope = { jid: job.jid, view: undefined };
    const releases: (() => void)[] = [];
    let cutShort = (_: string): void => {};
    const cut = new Promise<JobResult>((resolve) => (cutShort = (reason) => resolve(failure(reason))));
    const finished = Promise.race([this.execute(job, scope, releases), cut]).then(async (result) => {
      await deliver?.(result);
      this.running.delete(job.jid);
      return result;
    });
    this.running.set(job.jid, { job, scope, releases, cutShort, finished });
    return finished;
  }

  /** The jobs at work, other than the one that asks. */
  list(): Mapping[] {
    const asking = scopeIfAny()?.job;
    return [...this.running.values()]
      .filter(({ scope }) => scope !== asking)
      .map(({ job: { calls, ...job } }) => ({
        ...job,
        ...describeCalls(calls),
        id: this.owner.id,
        pid: process.pid,
      }));
  }

  /** A job that refreshes or reloads goes on with what it has just put into effect. */
  catchUp(): void {
    const scope = scopeIfAny()?.job;
    const entry = scope?.jid === undefined ? undefined : this.running.get(scope.jid);
    if (!scope?.view || entry?.scope !== scope) return;
    if (scope.view.device !== this.owner.view.device) entry.releases.push(this.owner.view.device.retain());
    scope.view = this.owner.view;
  }

  /** Takes no more jobs, gives those at work `seconds` to finish, and reports the rest as unfinished. */
  async drain(seconds: number): Promise<void> {
    this.refusal = "the proxy is stopping, and did not run this job";
    const all = (): Promise<unknown> =>
      Promise.all([...this.running.values()].map(({ finished }) => finished));
    await within(seconds, "", all()).catch(() => {});
    for (const { cutShort } of this.running.values())
      cutShort("the proxy stopped while this job ran; its outcome is unknown");
    await within(1, "", all()).catch(() => {});
  }

  private async execute(job: Job, scope: JobScope, releases: (() => void)[]): Promise<JobResult> {
    const { calls } = job;
    const isUrgent = calls.every((call) => URGENT.has(call.fun));
    if (!isUrgent && this.running.size >= MAX_RUNNING)
      return failure(`${MAX_RUNNING} jobs are running already; this one was not run`);
    await (isUrgent ? undefined : this.owner.started);
    if (!isUrgent && this.refusal) return failure(this.refusal);
    scope.view = this.owner.view;
    releases.push(this.owner.view.device.retain());
    try {
      const results: [string, JobResult][] = [];
      await runAsJob(this.owner, scope, async () => {
        for (const call of calls)
          results.push([call.fun, await this.call(call, scope, isUrgent ? undefined : job)]);
      });
      return results[0] && results.length === 1 ? results[0][1] : combined(results);
    } catch (error) {
      return failure(messageOf(error));
    } finally {
      for (const release of releases) release();
    }
  }

  /** With no `job`, no executor comes between. */
  private async call(call: Call, scope: JobScope, job?: Job): Promise<JobResult> {
    const { functions } = scope.view ?? this.owner.view;
    const target = functions.find("modules", call.fun);
    if (!target) return { return: functions.whyNot("modules", call.fun), retcode: 1, success: false };
    scope.retcode = undefined;
    const result = await outcomeOf(call.fun, target, () =>
      job ? execute(target, call, job) : invoke(target, argumentList(call)),
    );
    const { retcode, notice } = scope;
    return { ...result, retcode: retcode || result.retcode, ...(notice !== undefined && { notice }) };
  }
}

function failure(reason: string): JobResult {
  return { return: `ERROR: ${reason}`, retcode: 1, success: false };
}

function combined(results: [string, JobResult][]): JobResult {
  return {
    return: mapping(results.map(([fun, result]) => [fun, result.return])),
    retcode: results.find(([, { retcode }]) => retcode !== 0)?.[1].retcode ?? 0,
    success: results.every(([, { success }]) => success),
    notice: results.at(-1)?.[1].notice,
  };
}
