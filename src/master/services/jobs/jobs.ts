import type { MasterConfig } from "../../../settings/master.ts";
import { isMapping } from "../../../base/values/value.ts";
import type { Value } from "../../../base/values/value.ts";
import { describeJob, learnFromJob, maskJob, maskResult, maskTarget } from "../../../link/job-secrets.ts";
import type { Rights } from "../../../protocol/rights.ts";
import type { SentJob } from "../../../link/tls/permits.ts";
import { checkStillThere } from "../../../protocol/rpc/socket.ts";
import { isLogged, log, logger, logFailure } from "../../../base/log.ts";
import { isListed } from "../../../base/maps.ts";
import { maskEvent } from "../events/bus.ts";
import type { Bus } from "../events/bus.ts";
import type { JobRecord, JobStore, Cause } from "../../store/job-store.ts";
import type { Keys } from "../keys/keys.ts";
import type { Minions } from "../minions/minions.ts";
import type { Peers } from "../cluster/peers.ts";
import { MaskedForms } from "../secrets/masked-forms.ts";
import { involve, ownersOfRun } from "../secrets/owners.ts";
import { followUsersPlatforms, USERS_PLATFORMS } from "../secrets/platforms.ts";
import { withRights } from "./rights.ts";
import { matchTarget } from "../minions/targeting.ts";
import type { TargetRequest, TargetMatch } from "../minions/targeting.ts";
import { describeCalls } from "../../../protocol/job.ts";
import type { Call, Job, JobResult, JobReturn } from "../../../protocol/job.ts";
import type { RunObserver } from "../../../protocol/progress.ts";
import { commitsOf, environmentsNamed } from "../git/environments.ts";
import type { GitRemotes } from "../git/remotes.ts";
import { JobWaits } from "./waits.ts";

/** A plan's later steps push what was rendered when it was made. */
const RENDERS_NOTHING = /^test\.ping$|^plan_step\./;

export interface JobRequest
  extends
    Omit<TargetRequest, "calls">,
    Omit<Job, "jid" | "tgt_type">,
    Pick<JobRecord, "timeout" | "isDryRun"> {
  cause?: Cause;
  /** Targets that it is not to be sent to. Its record has them with those that were away. */
  heldBack?: string[];
  /** Set if a limited user asks for it. They go to the minions, and are not stored. */
  rights?: Rights;
}

/** Without a `timeout`, it is told only that the job was sent. */
interface JobWaiter extends Omit<RunObserver, "timeout"> {
  timeout?: number;
  /** Tells of those that the job was not sent to at once, and not after the others have returned. */
  namesAbsentFirst?: boolean;
}

/** Jobs, and what they are matched and sent with. A part that reaches minions picks from these. */
export interface JobServices {
  config(): MasterConfig;
  bus: Bus;
  jobs: Jobs;
  keys: Keys;
  minions: Minions;
  peers: Peers;
}

/** The one path of a job on the master: match, store, send, take the returns, wait. */
export class Jobs {
  /** Told of each job before it is sent. */
  onPublish?: (request: JobRequest) => void;
  /** Gives the targets that are to get another job, which refuses this one. */
  refuse?: (job: Job, ids: string[]) => Promise<{ ids: string[]; job: Job } | undefined>;
  /** What `mine.get` returns holds other minions' secrets. */
  noteMineMasks?: (returned: Value, forms: MaskedForms) => Promise<void>;
  readonly waits: JobWaits;

  constructor(
    readonly store: JobStore,
    private readonly services: Omit<JobServices, "jobs">,
    private readonly remotes?: GitRemotes,
  ) {
    this.waits = new JobWaits(store, services);
  }

  match(request: TargetRequest, exactPillar = false): TargetMatch {
    return matchTarget(this.services, this.services.config().nodegroups, request, exactPillar);
  }

  /** Resolves once the job is sent or, with a waiter, once each minion has an outcome. Nothing if none matched. */
  async publish(request: JobRequest, waiter?: JobWaiter): Promise<JobRecord | undefined> {
    const { bus, config, minions, peers } = this.services;
    await peers.ready();
    const { matched, unknown, undecided, condition } = this.match(request);
    if (matched.length + undecided.length === 0) return undefined;
    this.onPublish?.(request);
    const { delimiter, rights, snapshot: given, condition: _condition, heldBack = [], ...fields } = request;
    const readsGit = config().git && request.calls.some(({ fun }) => !RENDERS_NOTHING.test(fun));
    const snapshot = given ?? (readsGit ? (await this.remotes?.current())?.name : undefined);
    const owners = await this.learnSecrets(fields, matched);
    const record = await this.store.add({
      ...maskJob(fields, owners),
      tgt: maskTarget(request, owners),
      ...(readsGit && (await this.commitsOf(snapshot, request.calls, matched))),
      minions: [...matched, ...undecided, ...unknown],
      away: [...undecided, ...unknown],
    });
    // The record has masks where the job has secrets.
    const {
      minions: all,
      away: _,
      commits: _commits,
      cause,
      timeout: seconds,
      isDryRun: _isDryRun,
      ...job
    } = { ...record, ...fields };
    if (isLogged("debug")) log.debug(describeJob(job, owners));
    const { jid, tgt, tgt_type, user } = record;
    const limited = await withRights(
      { ...job, ...(condition && { condition }), ...(snapshot && { snapshot }) },
      rights,
      matched,
    );
    const refused = await this.refuse?.(job, matched);
    if (waiter?.gone) await this.checkStillWanted(record, waiter.gone);
    // First, so that a command that was not told of the job knows that it was not sent.
    const absent = [...matched.filter((id) => !minions.isConnected(id)), ...record.away];
    waiter?.onProgress({ jid, minions: all, absent });
    const timeout = waiter?.timeout;
    const patience = (timeout ?? seconds ?? config().timeout) + config().gather_job_timeout;
    if (timeout === undefined) this.waits.permits.forSeconds(jid, patience);
    const sent: SentJob = timeout === undefined ? limited : { ...limited, patience };
    const barred = new Set([...(refused?.ids ?? []), ...heldBack]);
    const away = minions.send(
      matched.filter((id) => !barred.has(id)),
      sent,
    );
    away.push(...heldBack.filter((id) => isListed(matched, id) && !(refused && isListed(refused.ids, id))));
    if (refused) away.push(...minions.send(refused.ids, refused.job));
    record.away = [...away, ...record.away];
    const { fun, arg } = describeCalls(record.calls);
    const event = { jid, tgt, tgt_type, user, fun, arg, minions: all, missing: record.away };
    // Its arguments were masked for the record, with the right minions' secrets. The rest is masked by form alone.
    bus.publish(`salt/job/${jid}/new`, event, cause, maskEvent(event, []));
    const nameAbsent = (): void => {
      for (const id of away) waiter?.onProgress({ id, silence: "away" });
      for (const id of undecided) waiter?.onProgress({ id, silence: "undecided" });
      for (const id of unknown) waiter?.onProgress({ id, silence: "no key" });
    };
    if (waiter?.namesAbsentFirst) nameAbsent();
    await Promise.all([
      away.length > 0 && this.noteAway(record),
      waiter && timeout !== undefined && this.waits.wait(record, { ...waiter, timeout }),
    ]);
    if (!waiter?.namesAbsentFirst) nameAbsent();
    return record;
  }

  /** What each minion that answers in time says of its device's connection. No device is touched. */
  async deviceStates(ids: readonly string[], seconds: number): Promise<Map<string, Value | undefined>> {
    const answers = await this.waits.ask(ids, { fun: "proxy.status" }, seconds);
    return new Map(
      [...answers].map(([id, { return: status }]) => [id, isMapping(status) ? status.state : undefined]),
    );
  }

  /** Takes the return of a minion whose link has proved `id`. Resolves once it is stored. */
  async accept(id: string, { jid: given, own, masked, ...result }: Omit<JobReturn, "about">): Promise<void> {
    const jid = own ? await this.addOwn(id, given, own) : given;
    const pending = this.waits.pending.get(jid);
    const maskedByMinion = masked === undefined ? result : { ...result, return: masked };
    // No question needs a secret.
    if (pending && !pending.record) return pending.take({ id, result: maskedByMinion });
    const record = pending?.record ?? (await this.store.recent(jid));
    if (!record) {
      // In a cluster it may answer another master's question.
      if (this.services.peers.isCluster) return this.waits.deliver(jid, id, maskedByMinion, maskedByMinion);
      return log.debug(`${id} returned for the job ${jid}, which is unknown or has expired.`);
    }
    if (!pending?.expected.has(id) && (!isListed(record.minions, id) || isListed(record.away, id))) {
      return log.warning(
        `${id} returned for the job ${jid}, which was not sent to it. The return was dropped.`,
      );
    }
    const readsMine = record.calls.some(({ fun }) => fun === "mine.get");
    const shown = readsMine ? await this.withMineMasked(result, maskedByMinion) : maskedByMinion;
    const kept = maskResult(record.calls, shown, [id]);
    // A master that stored it before may have died without telling the one that waits.
    if (!(await this.store.addReturn(jid, id, kept)))
      return own ? undefined : this.waits.deliver(jid, id, result, kept);
    if (isLogged("debug")) logger(() => id).debug(`Job ${jid} returned, with the code ${result.retcode}.`);
    const { fun, arg } = describeCalls(record.calls);
    const metadata = record.metadata && { metadata: record.metadata };
    const schedule = record.schedule !== undefined && { schedule: record.schedule };
    const event = { ...result, ...metadata, ...schedule, id, jid, fun, fun_args: arg };
    this.services.bus.publish(`salt/job/${jid}/ret/${id}`, event, record.cause, { ...event, ...kept });
    if (!own) this.waits.deliver(jid, id, result, kept);
  }

  /** For a job that was sent by way of another master, and did not reach these ids. */
  async missed(jid: string, ids: string[]): Promise<void> {
    const pending = this.waits.pending.get(jid);
    for (const id of ids) pending?.take({ id, silence: "away" });
    const record = pending?.record ?? (await this.store.recent(jid).catch(() => undefined));
    if (!record) return;
    record.away = [...record.away, ...ids];
    await this.noteAway(record);
  }

  /** The reactions that led to a job, if that job was sent to `id`. */
  async causeOf(jid: string | undefined, id: string): Promise<Cause | undefined> {
    const record = await this.store.recent(jid ?? "");
    return record?.cause && isListed(record.minions, id) ? record.cause : undefined;
  }

  expire(): Promise<void> {
    return this.store.expire(this.services.config().keep_jobs_seconds, (jid) => this.waits.pending.has(jid));
  }

  private async withMineMasked(real: JobResult, masked: JobResult): Promise<JobResult> {
    const forms = new MaskedForms();
    forms.note(real.return, masked.return);
    await this.noteMineMasks?.(real.return, forms);
    return { ...masked, return: forms.apply(real.return) };
  }

  private async addOwn(
    id: string,
    jid: string,
    { snapshot, ...own }: NonNullable<JobReturn["own"]>,
  ): Promise<string> {
    // A return that comes days late is stored all the same.
    const commits = await this.commitsOf(snapshot, own.calls, [id]).catch(() => undefined);
    return this.store.addOwn(id, jid, { ...maskJob(own, [id]), ...commits });
  }

  private async commitsOf(
    snapshot: string | undefined,
    calls: Call[],
    ids: string[],
  ): Promise<Pick<JobRecord, "commits">> {
    const version = await this.remotes?.named(snapshot);
    return version
      ? {
          commits: commitsOf(
            this.services.config(),
            version,
            environmentsNamed(this.services.minions, calls, ids),
          ),
        }
      : {};
  }

  /** Gives the owners to mask the job with: its targets, those whose data its sender read, and users' platforms. */
  private async learnSecrets(job: JobRequest, targets: string[]): Promise<string[]> {
    const hasArguments = job.calls.some(({ typed, arg, kwarg }) => typed?.length || arg?.length || kwarg);
    if (hasArguments) await followUsersPlatforms(this.services.config());
    const owners = [...new Set([USERS_PLATFORMS, ...targets, ...ownersOfRun()])];
    await learnFromJob(job, targets, owners);
    involve(targets);
    return owners;
  }

  /** The store may have taken long, or the master may have been paused. */
  private async checkStillWanted(record: JobRecord, gone: AbortSignal): Promise<void> {
    await checkStillThere(gone).catch(async (error: unknown) => {
      await this.noteAway({ ...record, away: record.minions });
      throw error;
    });
  }

  /** The job is on its way to the others, so a store that fails now must not make it look refused. */
  private noteAway(record: JobRecord): Promise<void> {
    return this.store.update(record).catch(logFailure(`Who was away for ${record.jid} is not stored`));
  }
}
