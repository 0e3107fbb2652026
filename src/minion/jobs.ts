import type { ProxyConfig } from "../config/proxy.ts";
import { messageOf } from "../data/errors.ts";
import { maskSecrets } from "../data/secrets.ts";
import { mapping } from "../data/value.ts";
import type { Mapping } from "../data/value.ts";
import { describeJob, learnFromJob, maskJob, maskReports } from "../link/job-secrets.ts";
import { describeCalls } from "../link/link.ts";
import type { Call, Job, JobResult } from "../link/link.ts";
import { execute } from "../loader/executors.ts";
import { argumentList, outcomeOf } from "../loader/outcome.ts";
import type { JobScope, Runtime, View } from "../loader/runtime.ts";
import { runAsJob, scopeIfAny } from "../loader/scope.ts";
import { invoke } from "../loader/signature.ts";
import { isLogged, logger } from "../support/log.ts";
import { checkNotTerminated, terminate, unlessTerminated } from "../loader/termination.ts";
import { after, within } from "../support/time.ts";
import type { Connection } from "./connection.ts";

export interface JobOwner extends Runtime {
  readonly view: View & { device: Connection };
  /** Resolves when the minion has its first pillar and code. */
  readonly started: Promise<void>;
  readonly config: ProxyConfig;
  /** A function from a user's file is about to run. */
  enteringUsersCode(fun: string): void;
}

interface Running {
  job: Job;
  scope: JobScope;
  /** Lets go of the connections that the job has used. */
  releases: (() => void)[];
  finished: Promise<JobResult>;
  /** It is only being delivered now. */
  hasOutcome?: boolean;
}

/** These tell a waiting master that a job is alive, or end one, so they wait for nothing. */
const URGENT = new Set(
  ["find_job", "running", "signal_job", "term_job", "kill_job", "term_all_jobs", "kill_all_jobs"].map(
    (name) => `saltutil.${name}`,
  ),
);
const STOPPED = "the proxy stopped while this job ran";
const MAX_RUNNING = 10_000;
/** In a process this crowded each minion has only a share, so that one with a backlog cannot shut out the others. */
const [CROWDED, SHARE] = [30_000, 10];
let runningInProcess = 0;

/** The one path of a job on a minion, whether the master or `brine-call` sent it. */
export class JobRunner {
  private readonly running = new Map<string, Running>();
  private refusal?: string;

  constructor(private readonly owner: JobOwner) {}

  /** Never rejects. The job counts as running until `deliver` is done with its result. */
  run(job: Job, deliver?: (result: JobResult) => Promise<void>): Promise<JobResult> {
    const scope: JobScope = { jid: job.jid, view: undefined };
    const releases: (() => void)[] = [];
    const seconds = this.owner.config.job_timeout;
    const expire = (): void => terminate(scope, `it was still running after ${seconds} s (job_timeout)`);
    const timer = seconds > 0 ? after(seconds, expire) : undefined;
    const finished = unlessTerminated(() => this.execute(job, scope, releases), undefined, scope)
      .catch((error: unknown) => failure(endingOf(job, scope) ?? messageOf(error)))
      .then(async (result) => {
        clearTimeout(timer);
        entry.hasOutcome = true;
        scope.view = undefined;
        for (const release of releases) release();
        await deliver?.(result);
        this.running.delete(job.jid);
        runningInProcess--;
        return result;
      });
    const entry: Running = { job, scope, releases, finished };
    this.running.set(job.jid, entry);
    runningInProcess++;
    return finished;
  }

  /** Gives the job its outcome now, whatever its function goes on to do. False if it has one already. */
  terminate(jid: string, reason: string): boolean {
    const entry = this.running.get(jid);
    if (!entry || entry.hasOutcome) return false;
    terminate(entry.scope, reason);
    return true;
  }

  /** The jobs at work, other than the one that asks. */
  list(): Mapping[] {
    const asking = scopeIfAny()?.job;
    return [...this.running.values()]
      .filter(({ scope }) => scope !== asking)
      .map(({ job }) => maskJob(job))
      .map(({ calls, ...job }) => ({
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
    for (const jid of this.running.keys()) this.terminate(jid, STOPPED);
    await within(1, "", all()).catch(() => {});
  }

  private async execute(job: Job, scope: JobScope, releases: (() => void)[]): Promise<JobResult> {
    const { calls } = job;
    const isUrgent = calls.every((call) => URGENT.has(call.fun));
    if (!isUrgent && this.running.size >= MAX_RUNNING)
      return failure(`${MAX_RUNNING} jobs are running already; this one was not run`);
    if (!isUrgent && runningInProcess >= CROWDED && this.running.size >= SHARE)
      return failure(
        `${CROWDED} jobs are running in this process, and ${SHARE} or more on this minion; this one was not run`,
      );
    await (isUrgent ? undefined : Promise.all([this.owner.started, learnFromJob(job)]));
    if (!isUrgent && isLogged("debug")) logger(() => this.owner.id).debug(describeJob(job));
    if (!isUrgent && this.refusal) return failure(this.refusal);
    checkNotTerminated(scope);
    scope.view = this.owner.view;
    releases.push(this.owner.view.device.retain());
    const results: [string, JobResult][] = [];
    await runAsJob(this.owner, scope, async () => {
      for (const call of calls)
        results.push([call.fun, await this.call(call, scope, isUrgent ? undefined : job)]);
    });
    return results[0] && results.length === 1 ? results[0][1] : combined(results);
  }

  /** With no `job`, no executor comes between. */
  private async call(call: Call, scope: JobScope, job?: Job): Promise<JobResult> {
    const { functions } = scope.view ?? this.owner.view;
    const target = functions.find("modules", call.fun);
    if (!target) return { return: functions.whyNot("modules", call.fun), retcode: 1, success: false };
    scope.retcode = undefined;
    const module = functions.module("modules", call.fun.slice(0, call.fun.lastIndexOf(".")));
    const isUsers = module?.file.startsWith("salt://") === true;
    if (isUsers) this.owner.enteringUsersCode(call.fun);
    const result = await outcomeOf(call.fun, target, () =>
      job ? execute(target, call, job) : invoke(target, argumentList(call)),
    );
    // Node reports a promise that nothing awaited only now, and it must fail the job that left it.
    if (isUsers) await new Promise(setImmediate);
    const { retcode, notice } = scope;
    const outcome = { ...result, retcode: retcode || result.retcode };
    return {
      ...outcome,
      return: maskReports(call, outcome),
      ...(notice !== undefined && { notice: maskSecrets(notice) }),
    };
  }
}

function endingOf({ calls }: Job, { terminated }: JobScope): string | undefined {
  if (terminated === undefined) return undefined;
  if (terminated === STOPPED) return `${STOPPED}; its outcome is unknown`;
  const names = calls.map(({ fun }) => fun).join(", ");
  return `${names} was ended: ${terminated}. What it had sent to the device by then may have taken effect.`;
}

function failure(reason: string): JobResult {
  return { return: `ERROR: ${maskSecrets(reason)}`, retcode: 1, success: false };
}

function combined(results: [string, JobResult][]): JobResult {
  return {
    return: mapping(results.map(([fun, result]) => [fun, result.return])),
    retcode: results.find(([, { retcode }]) => retcode !== 0)?.[1].retcode ?? 0,
    success: results.every(([, { success }]) => success),
    notice: results.at(-1)?.[1].notice,
  };
}
