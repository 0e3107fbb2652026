import { andThen } from "../base/async/awaitable.ts";
import type { Awaitable } from "../base/async/awaitable.ts";
import { messageOf } from "../base/errors.ts";
import { maskSecrets } from "../base/secrets/masker.ts";
import { mapping } from "../base/values/value.ts";
import type { Mapping } from "../base/values/value.ts";
import { needOf } from "../protocol/function-needs.ts";
import { describeJob, learnFromJob, maskJob, maskReports } from "../link/job-secrets.ts";
import { describeCalls } from "../protocol/job.ts";
import type { Call, Job, JobResult, StartPermit } from "../protocol/job.ts";
import { execute } from "../runtime/executors.ts";
import { argumentList, outcomeOf } from "../runtime/outcome.ts";
import type { JobScope, View } from "../runtime/runtime.ts";
import { runInScope, scopeIfAny } from "../runtime/scope.ts";
import { invoke } from "../runtime/fn.ts";
import { isLogged } from "../base/log.ts";
import { checkNotTerminated, terminate, unlessTerminated } from "../runtime/termination.ts";
import { after, within } from "../base/time.ts";
import type { Target } from "../target/index.ts";
import {
  admitted,
  caveatOf,
  checkBlackout,
  checkTarget,
  loggedIn,
  moved,
  mustWait,
  targetOf,
} from "./admission.ts";
import type { JobOwner } from "./admission.ts";
import type { MinionView } from "./lifetimes.ts";

export interface JobRunOptions {
  /** The job counts as running until this is done with its result. */
  deliver?(result: JobResult, snapshot?: string): Promise<void>;
  permit?: StartPermit;
  isFromMaster?: boolean;
}

interface RunningJob extends JobRunOptions {
  job: Job;
  scope: JobScope;
  /** The minion's view that the job has. Its scope has what the present call may use of it. */
  view?: MinionView;
  fun: string;
  /** Its own refresh named another device, after it had rendered something for the first. */
  isRenderedForOther?: boolean;
  /** Releases the connections that the job has used. */
  releases: (() => void)[];
  outcome?: Promise<JobResult>;
  finished?: Promise<JobResult>;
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
/** For a push that is stopped to be undone. The daemon and the fleet wait longer than this for a stop. */
const UNDO_SECONDS = 25;
const MAX_RUNNING = 10_000;
/** With this many jobs in the process, each minion has only a share, so that one with a backlog cannot block the others. */
const [PROCESS_LIMIT, SHARE] = [30_000, 10];
let runningInProcess = 0;

/** The one path of a job on a minion, whether the master or `brine-call` sent it. */
export class JobRunner {
  private readonly running = new Map<string, RunningJob>();
  private refusal?: string;
  private loading?: Promise<void>;

  constructor(private readonly owner: JobOwner & { changeCutOff(): void; jobEnded(): Awaitable<void> }) {}

  /** Never rejects. */
  run(job: Job, options: JobRunOptions = {}): Promise<JobResult> {
    const { jid, user, snapshot } = job;
    const own = options.isFromMaster ? undefined : {};
    const scope: JobScope = { jid, user, view: undefined, snapshot, own, permit: options.permit };
    const entry: RunningJob = { ...options, job, scope, releases: [], fun: "" };
    entry.outcome = unlessTerminated(() => this.execute(entry), undefined, scope);
    this.running.set(jid, entry);
    runningInProcess++;
    return (entry.finished = this.finish(entry, entry.outcome));
  }

  /** Gives the job its outcome, whatever its function goes on to do. False if it has one already. */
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
      .map(({ calls, rights: _, condition: _condition, snapshot: _snapshot, ...job }) => ({
        ...job,
        ...describeCalls(calls),
        id: this.owner.id,
        pid: process.pid,
      }));
  }

  /** A job that refreshes or reloads goes on with what it has just put into effect. */
  catchUp(view = this.owner.view): void {
    const entry = this.current;
    if (!entry) return;
    const hasMoved = entry.view?.device !== view.device;
    const isRendered = (entry.isRenderedForOther ||= hasMoved && scopeIfAny()?.layer !== undefined);
    const own = this.hold(entry, view);
    if (hasMoved || isRendered)
      entry.scope.view = {
        ...own,
        device: moved(this.owner, isRendered, () => this.hold(entry, this.owner.view)),
      };
  }

  /** Gives the jobs now at work `seconds` to finish, and ends the rest. */
  async endAll(seconds: number, reason: string): Promise<void> {
    const entries = [...this.running.values()];
    const all = Promise.all(entries.map(async ({ finished }) => finished));
    await within(seconds, "", all).catch(() => {});
    for (const { job, scope } of entries) if (scope.stopping === undefined) this.terminate(job.jid, reason);
    const undoing = entries.filter(({ scope, hasOutcome }) => !hasOutcome && scope.terminated === undefined);
    await within(UNDO_SECONDS, "", Promise.allSettled(undoing.map(async ({ outcome }) => outcome))).catch(
      () => {},
    );
    for (const { job } of undoing) this.terminate(job.jid, reason);
    await within(1, "", all).catch(() => {});
  }

  /** Takes no more jobs, gives those at work `seconds` to finish, and reports the rest as unfinished. */
  drain(seconds: number): Promise<void> {
    this.refusal = "the proxy is stopping, and did not run this job";
    return this.endAll(seconds, STOPPED);
  }

  /** The job that the calling code belongs to. */
  get current(): RunningJob | undefined {
    const scope = scopeIfAny()?.job;
    const entry = scope?.jid === undefined ? undefined : this.running.get(scope.jid);
    return scope?.view && entry?.scope === scope ? entry : undefined;
  }

  private async finish(entry: RunningJob, outcome: Promise<JobResult>): Promise<JobResult> {
    const { owner } = this;
    const { job, scope } = entry;
    const seconds = owner.config.job_timeout;
    const expire = (): void => terminate(scope, `it was still running after ${seconds} s (job_timeout)`);
    const timer = seconds > 0 ? after(seconds, expire) : undefined;
    let result: JobResult;
    try {
      result = await outcome;
    } catch (error) {
      result = failure(maskSecrets(endingOf(job, scope) ?? messageOf(error), [owner.id]));
    }
    clearTimeout(timer);
    entry.hasOutcome = true;
    scope.view = entry.view = undefined;
    for (const release of entry.releases) release();
    if (scope.terminated !== undefined && scope.progress !== undefined) owner.changeCutOff();
    await entry.deliver?.(result, scope.snapshot);
    this.running.delete(job.jid);
    runningInProcess--;
    const tidying = owner.jobEnded();
    if (tidying) await tidying;
    return result;
  }

  /** The only way by which a job gets a view. */
  private hold(entry: RunningJob, view: MinionView): View {
    checkNotTerminated(entry.scope);
    if (entry.view?.device !== view.device) entry.releases.push(view.device.retain());
    entry.view = view;
    return (entry.scope.view = admitted(this.owner, view, entry.fun));
  }

  private async execute(entry: RunningJob): Promise<JobResult> {
    const { owner } = this;
    const { job, scope } = entry;
    const { calls } = job;
    const isUrgent = calls.every((call) => URGENT.has(call.fun));
    if (!isUrgent && this.running.size >= MAX_RUNNING)
      return failure(`${MAX_RUNNING} jobs are running already; this one was not run`);
    if (!isUrgent && runningInProcess >= PROCESS_LIMIT && this.running.size >= SHARE)
      return failure(
        `${PROCESS_LIMIT} jobs are running in this process, and ${SHARE} or more on this minion; this one was not run`,
      );
    const loading = this.load(job);
    const target = isUrgent ? undefined : loading instanceof Promise ? await loading : loading;
    await (isUrgent ? undefined : owner.started);
    if (!isUrgent && isLogged("debug")) owner.log.debug(describeJob(job, [this.owner.id]));
    const mustWaitNow = (): boolean => !this.refusal && calls.some(({ fun }) => mustWait(owner, fun));
    if (mustWaitNow()) await loggedIn(owner);
    const asking = isUrgent ? undefined : scope.permit?.();
    if (asking) await asking;
    if (!isUrgent && this.refusal) return failure(this.refusal);
    const { view } = owner;
    this.hold(entry, view);
    if (target) checkTarget(owner, view, target);
    if (entry.isFromMaster && !isUrgent) for (const { fun } of calls) checkBlackout(view.context, fun);
    const results: [string, JobResult][] = [];
    for (const call of calls) {
      [entry.fun, entry.isRenderedForOther] = [call.fun, false];
      // An earlier call of the same job may have brought a new connection.
      const waits =
        results.length > 0 && entry.view?.device === owner.view.device && mustWait(owner, call.fun);
      if (waits) await loggedIn(owner);
      this.hold(entry, waits ? owner.view : (entry.view ?? view));
      if (target && entry.view && entry.view !== view && needOf(call.fun) === "device")
        checkTarget(owner, entry.view, target);
      scope.notice = caveatOf(entry.view ?? view, call.fun) ?? scope.notice;
      const callNow = (): Promise<JobResult> => this.call(call, scope, isUrgent ? undefined : job);
      results.push([call.fun, await runInScope({ runtime: owner, job: scope }, callNow)]);
    }
    return results[0] && results.length === 1 ? results[0][1] : combined(results);
  }

  /** What one job must load first, the next waits for too, so that they reach the device in their order. */
  private load(job: Job): Awaitable<Target | undefined> {
    const before = this.loading;
    const learning = andThen(learnFromJob(job, [this.owner.id]), () => before);
    const loading = andThen(learning, () => job.condition && targetOf(job.condition));
    if (!(loading instanceof Promise)) return loading;
    const end = (): void => void (this.loading === settled && (this.loading = undefined));
    const settled = (this.loading = loading.then(end, end));
    return loading;
  }

  /** With no `job`, no executor comes between. */
  private async call(call: Call, scope: JobScope, job?: Job): Promise<JobResult> {
    const { functions } = scope.view ?? this.owner.view;
    const target = functions.find("modules", call.fun);
    if (!target) return { return: functions.whyNot("modules", call.fun), retcode: 1, success: false };
    scope.retcode = undefined;
    const module = functions.module("modules", call.fun.slice(0, call.fun.lastIndexOf(".")));
    const isUsers = module?.file.startsWith("salt://") === true;
    if (isUsers) this.owner.services.onUsersCode?.(this.owner.id, call.fun);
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

function endingOf({ calls }: Job, { terminated, progress }: JobScope): string | undefined {
  if (terminated === undefined) return undefined;
  const more = progress === undefined ? "" : `\n${progress}`;
  if (terminated === STOPPED) return `${STOPPED}; its outcome is unknown${more}`;
  const names = calls.map(({ fun }) => fun).join(", ");
  return `${names} was ended: ${terminated}. What it had sent to the device by then may have taken effect.${more}`;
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
