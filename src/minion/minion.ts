import { join } from "node:path";
import type { ProxyConfig } from "../config/proxy.ts";
import { toValue } from "../data/convert.ts";
import { CommandError, messageOf } from "../data/errors.ts";
import type { Mapping, Value } from "../data/value.ts";
import type {
  BackupOutcome,
  BackupRequest,
  Call,
  ExecutorChoice,
  Job,
  JobResult,
  Link,
  MasterSession,
  MineQuery,
} from "../link/link.ts";
import { setNotice } from "../loader/api.ts";
import type { Library } from "../loader/library.ts";
import type {
  DeviceStatus,
  MinionControl,
  PackageChanges,
  PackageRequest,
  SyncReport,
} from "../loader/runtime.ts";
import { contextOf, currentScope, runInScope, scopeIfAny } from "../loader/scope.ts";
import { Keyring } from "../logins/keyring.ts";
import type { FileSource } from "../render/source.ts";
import { LinkDownError } from "../rpc/peer.ts";
import { newJid } from "../support/jid.ts";
import { logger } from "../support/log.ts";
import type { Logger } from "../support/log.ts";
import { CodeSupply } from "./code.ts";
import { describeStatus } from "./connection.ts";
import type { ConnectionOwner } from "./connection.ts";
import { cacheFolder, editsFolder } from "./context.ts";
import { loadGrains } from "./grains.ts";
import { JobRunner } from "./jobs.ts";
import { Lifetimes } from "./lifetimes.ts";
import type { MinionView } from "./lifetimes.ts";
import type { LoginRules } from "./logins.ts";
import { Outbox } from "./outbox.ts";
import { Routines } from "./routines.ts";
import type { RoutineOwner } from "./routines.ts";
import { Packages } from "./packages.ts";
import { Updates } from "./updates.ts";
import type { UpdateOwner } from "./updates.ts";

export interface MinionSettings {
  link: Link;
  library: Library;
  readConfig(): ProxyConfig;
  logins?: LoginRules;
  /** Log in only when a function needs the device. */
  lazy?: boolean;
  /** Brings what the process derives from this minion's context up to date. */
  onSwap?(minion: Minion): Promise<void>;
  processes?(): Promise<Mapping[]>;
  /** Lets a supervisor name the culprit, should the function never yield. */
  onUsersCode?(id: string, fun: string): void;
}

const STOP_GRACE_SECONDS = 5;

/** One device. It ties the parts together; each does its own job. */
export class Minion implements MinionControl, ConnectionOwner, UpdateOwner, RoutineOwner {
  readonly log: Logger = logger(() => this.id);
  readonly minion: MinionControl = this;
  readonly started: Promise<void>;
  readonly keyring: Keyring;
  master!: MasterSession;
  connects = 0;
  private readonly lifetimes: Lifetimes;
  private readonly updates: Updates;
  private readonly jobs = new JobRunner(this);
  private readonly outbox: Outbox;
  private readonly routines: Routines;
  private readonly packages: Packages;
  private phase: "waiting" | "starting" | "running" | "stopped" = "waiting";
  private markStarted = (): void => {};
  private firstLogin?: Promise<void>;

  private constructor(
    readonly id: string,
    private readonly settings: MinionSettings,
    sources: Lifetimes["sources"],
  ) {
    const folder = cacheFolder(sources.config, id);
    this.started = new Promise((resolve) => (this.markStarted = resolve));
    this.lifetimes = new Lifetimes(this, sources);
    this.keyring = new Keyring(this, settings.logins?.brakes, () => this.view.device);
    this.outbox = new Outbox(join(folder, "returns"), () => this.master, this.log);
    this.routines = new Routines(this, editsFolder(sources.config, id));
    this.packages = new Packages(this, sources.config, this.jobs);
    this.updates = new Updates(
      this,
      this.lifetimes,
      new CodeSupply(settings.library, folder, this.packages.store, () => this.files, this.log),
    );
  }

  /** Resolves once the minion has asked to sign in. It starts by itself when the master lets it. */
  static async create(id: string, settings: MinionSettings): Promise<Minion> {
    const config = settings.readConfig();
    const minion = new Minion(id, settings, {
      config,
      pillar: {},
      learned: await loadGrains(cacheFolder(config, id)),
    });
    if (!minion.isLocal) await minion.outbox.load();
    minion.master = settings.link.join(id, {
      signedIn: () => void runInScope({ runtime: minion }, () => minion.signedIn()),
      job: (job) =>
        void minion.run(job, (result) =>
          minion.outbox.sendReturn({
            ...result,
            jid: job.jid,
            about: { calls: job.calls, metadata: job.metadata },
          }),
        ),
    });
    return minion;
  }

  get view(): MinionView {
    return this.lifetimes.view;
  }

  get config(): ProxyConfig {
    return this.lifetimes.sources.config;
  }

  get files(): FileSource {
    return this.master.files;
  }

  /** Under `brine-call --local`, where a running proxy of the same id may own the unsent returns. */
  get isLocal(): boolean {
    return this.config.opts.file_client === "local";
  }

  /** Resolves when the minion has started and its first login has worked or failed. */
  async settled(): Promise<void> {
    await this.started;
    await this.firstLogin;
  }

  /** Runs a function for someone on this machine. */
  call(call: Call, user: string, executors: ExecutorChoice = {}): Promise<JobResult> {
    if (this.phase === "waiting" && this.master.obstacle) {
      throw new CommandError(`${this.id} has no pillar yet: ${this.master.obstacle}.`);
    }
    const job: Job = { ...executors, jid: newJid(), calls: [call], tgt: this.id, tgt_type: "list", user };
    return this.run(job);
  }

  async stop(): Promise<void> {
    this.phase = "stopped";
    const closing = this.routines.stop();
    const draining = this.jobs.drain(STOP_GRACE_SECONDS);
    this.markStarted();
    await Promise.all([draining, closing]);
    this.updates.stop();
    await Promise.all([this.outbox.close(), this.lifetimes.close()]);
    this.master.leave();
  }

  get schedule(): MinionControl["schedule"] {
    return this.routines.schedule;
  }

  get beacons(): MinionControl["beacons"] {
    return this.routines.beacons;
  }

  get mine(): MinionControl["mine"] {
    return this.routines.mine;
  }

  readMine(query: MineQuery): Promise<Mapping> {
    return this.master.readMine(query);
  }

  saveBackup(backup: BackupRequest): Promise<BackupOutcome> {
    return this.master.saveBackup(backup);
  }

  runScheduled(name: string): string | undefined {
    return this.routines.schedule.running(name)?.runNow();
  }

  runOwnJob(job: Job, report: boolean): Promise<JobResult> {
    const { jid, calls, schedule, metadata } = job;
    const deliver = (result: JobResult): Promise<void> =>
      this.outbox.sendReturn({ ...result, jid, own: { calls, schedule, metadata } });
    return runInScope(undefined, () => this.jobs.run(job, report ? deliver : undefined));
  }

  problems(): string[] {
    return [...(this.lifetimes.sources.stale ?? []), ...this.routines.problems()];
  }

  status(): DeviceStatus {
    return this.view.device.status();
  }

  async reconnect(): Promise<DeviceStatus> {
    await this.view.device.reconnect();
    return this.status();
  }

  async compilePillar(pillarenv = this.config.pillarenv): Promise<Mapping> {
    const { grains } = contextOf(currentScope());
    const { pillar, stale } = await this.master.pillar({ grains, pillarenv, preview: true });
    if (stale) setNotice(stale.join("\n"));
    return pillar;
  }

  refreshPillar(): Promise<void> {
    return this.catchingUp(this.updates.refreshPillar());
  }

  refreshGrains({ refreshPillar = true } = {}): Promise<void> {
    this.jobs.catchUp();
    return this.catchingUp(this.updates.refreshGrains(refreshPillar));
  }

  syncCode(options?: Parameters<MinionControl["syncCode"]>[0]): Promise<SyncReport> {
    const sync = this.updates.syncCode(options);
    return options?.refresh ? this.catchingUp(sync) : this.takingCode(sync);
  }

  reloadCode(): Promise<void> {
    return this.takingCode(this.updates.reloadCode());
  }

  listPackages(): Promise<Record<string, string>> {
    return this.packages.list();
  }

  changePackages(request: PackageRequest): Promise<PackageChanges> {
    return this.packages.change(request);
  }

  runningJobs(): Mapping[] {
    return this.jobs.list();
  }

  async processes(): Promise<Mapping[]> {
    if (this.settings.processes) return this.settings.processes();
    throw new CommandError(`${this.id} is not the control minion of a brine-proxy --fleet`);
  }

  terminateJob(jid: string, reason: string): boolean {
    return this.jobs.terminate(jid, reason);
  }

  enteringUsersCode(fun: string): void {
    this.settings.onUsersCode?.(this.id, fun);
  }

  fireEvent(tag: string, data: Value): Promise<boolean> {
    return this.outbox.sendEvent(tag, toValue(data));
  }

  readConfig(): ProxyConfig {
    return this.settings.readConfig();
  }

  announce(what: string, data: Mapping): void {
    this.fireEvent(`salt/minion/${this.id}/${what}`, data).catch((error: unknown) =>
      this.log.warning(`The event '${what}' was not sent: ${messageOf(error)}`),
    );
  }

  async loginTurn(isRetry: boolean): Promise<void> {
    await this.settings.logins?.pace.turn(isRetry);
  }

  beforeLogin(): void {
    this.packages.loggingIn();
  }

  afterLogin(): Promise<void> {
    return this.updates.afterLogin();
  }

  statusChanged(): void {
    const status = this.status();
    const wantsNoDevice = this.isLocal && this.view.functions.proxytype === undefined;
    if (status.state === "connecting" || wantsNoDevice) return;
    this.log[status.state === "up" ? "info" : "error"](describeStatus(status));
    this.announce("connection", { ...status });
    if (status.state === "up") this.routines.mine.fill();
  }

  async swapped(before: MinionView): Promise<void> {
    if (this.phase !== "running") return;
    if (before.device !== this.view.device) {
      if (before.device.endpoint.problem === undefined) {
        this.log.info(
          "Pillar names another endpoint: running jobs finish on the old session, and new ones get a new one.",
        );
        this.announce("endpoint", { changed: true });
      }
      this.connect();
    }
    await Promise.all([this.routines.reconcile(), this.settings.onSwap?.(this)]);
  }

  private async run(job: Job, deliver?: (result: JobResult) => Promise<void>): Promise<JobResult> {
    const result = await this.jobs.run(job, deliver);
    if (this.phase === "running") await this.packages.tidy();
    return result;
  }

  /** A job that asks only for new code must not get a pillar, or a device, that another job's refresh brought. */
  private async takingCode<T>(update: Promise<T>): Promise<T> {
    const result = await update;
    const job = scopeIfAny()?.job;
    const held = job?.view;
    if (!held || held.context.pillar === this.view.context.pillar) {
      this.jobs.catchUp();
      return result;
    }
    const functions = await this.lifetimes.resolve(held.context, this.view.functions.code);
    if (job.view === held) job.view = { ...held, functions };
    return result;
  }

  private async catchingUp<T>(update: Promise<T>): Promise<T> {
    const result = await update;
    this.jobs.catchUp();
    return result;
  }

  private connect(): void {
    this.statusChanged();
    if (!this.settings.lazy) this.firstLogin = this.view.device.start();
  }

  private async signedIn(): Promise<void> {
    void this.outbox.flush();
    if (this.phase === "waiting") return this.start();
    if (this.phase !== "running") return;
    await this.updates.resume();
    this.routines.mine.fill();
    this.announce("start", {});
  }

  private async start(): Promise<void> {
    this.phase = "starting";
    try {
      await this.updates.start();
    } catch (error) {
      if (this.phase !== "starting") return;
      if (error instanceof LinkDownError) {
        this.phase = "waiting";
        return this.master.obstacle ? undefined : this.start();
      }
      this.log.error(`Start-up is incomplete: ${messageOf(error)}`);
    }
    if (this.phase !== "starting") return;
    this.phase = "running";
    this.connect();
    await this.routines.reconcile().catch((error: unknown) => this.log.error(messageOf(error)));
    this.markStarted();
    this.announce("start", {});
    await this.settings.onSwap?.(this).catch((error: unknown) => this.log.error(messageOf(error)));
  }
}
