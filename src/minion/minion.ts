import { join } from "node:path";
import type { ProxyConfig } from "../settings/proxy.ts";
import type { Awaitable } from "../base/async/awaitable.ts";
import { unscoped } from "../base/async/unscoped.ts";
import { CommandError, messageOf } from "../base/errors.ts";
import type { Mapping } from "../base/values/value.ts";
import type { Call, ExecutorChoice, Job, JobResult, StartPermit } from "../protocol/job.ts";
import type { MasterSession } from "../protocol/link.ts";
import type { MineQuery } from "../protocol/mine.ts";
import type { Rights } from "../protocol/rights.ts";
import type { MinionControl } from "../runtime/control.ts";
import type { View } from "../runtime/runtime.ts";
import { runInScope } from "../runtime/scope.ts";
import { CredentialChain } from "../logins/credential-chain.ts";
import type { FileSource } from "../protocol/file-source.ts";
import { LinkDownError } from "../protocol/rpc/peer.ts";
import { newJid } from "../base/jid.ts";
import { logger } from "../base/log.ts";
import type { Logger } from "../base/log.ts";
import { within } from "../base/time.ts";
import type { Candidate } from "../target/index.ts";
import { admitted, loggedIn } from "./admission.ts";
import { ChangeRecovery } from "./change-recovery.ts";
import { CodeSync } from "./code-sync.ts";
import { describeStatus } from "./connector.ts";
import type { ConnectionOwner } from "./connector.ts";
import { cacheFolder, candidateOf, knowsPillar } from "./context.ts";
import { controlOf } from "./control.ts";
import { DirectPushes } from "./direct-pushes.ts";
import { EventOutbox } from "./event-outbox.ts";
import { loadGrains } from "./grains.ts";
import { JobRunner } from "./jobs.ts";
import { Lifetimes } from "./lifetimes.ts";
import type { MinionView } from "./lifetimes.ts";
import { ReturnOutbox } from "./return-outbox.ts";
import { Reconcilers } from "./reconcilers.ts";
import type { ReconcilerOwner } from "./reconcile/kind.ts";
import { Packages } from "./packages.ts";
import { loadSetGrains } from "./set-grains.ts";
import { inTurn } from "./start-turns.ts";
import { Swapper } from "./swapper.ts";
import type { UpdateOwner } from "./swapper.ts";
import { Updates } from "./updates.ts";
import type { ProcessServices } from "./owner.ts";

interface MinionSettings extends ProcessServices {
  /** Log in only when a function needs the device. */
  lazy?: boolean;
  /** Brings what depends on this minion's context elsewhere in the process up to date. */
  onSwap?(minion: Minion): Promise<void>;
}

const STOP_GRACE_SECONDS = 5;
const RIGHTS_SECONDS = 10;

/** One device's minion. It joins the parts, and starts and stops them as the master accepts or revokes its key. */
export class Minion implements ConnectionOwner, UpdateOwner, ReconcilerOwner {
  readonly log: Logger = logger(() => this.id);
  readonly isLocal: boolean;
  readonly isLazy: boolean;
  readonly credentials: CredentialChain;
  master!: MasterSession;
  connects = 0;
  readonly lifetimes: Lifetimes;
  readonly updates: Updates;
  readonly jobs = new JobRunner(this);
  readonly pushes: DirectPushes = new DirectPushes(this);
  readonly events: EventOutbox;
  readonly reconcilers: Reconcilers;
  readonly packages: Packages;
  private readonly returns: ReturnOutbox;
  private readonly recovery = new ChangeRecovery(this);
  private readonly swapper = new Swapper(this);
  private control?: MinionControl;
  private phase: "waiting" | "starting" | "running" | "stopped" = "waiting";
  private markStarted = (): void => {};
  started = new Promise<void>((resolve) => (this.markStarted = resolve));
  private firstLogin?: Promise<void>;
  /** Why the master does not take this minion, while that is so. */
  private revocation?: string;
  private suspending?: Promise<unknown>;

  private constructor(
    readonly id: string,
    readonly services: MinionSettings,
    sources: MinionView["sources"],
  ) {
    this.isLocal = sources.config.opts.file_client === "local";
    this.isLazy = services.lazy === true;
    this.lifetimes = new Lifetimes(this, sources);
    this.credentials = new CredentialChain(this, services.lockout, () => this.view.device.connector);
    const folder = join(cacheFolder(this.config, id), "returns");
    this.returns = new ReturnOutbox(folder, () => this.master, this.log, id);
    this.events = new EventOutbox(() => this.master, this.log, id);
    this.reconcilers = new Reconcilers(this);
    this.packages = new Packages(this);
    this.updates = new Updates(this, this.swapper, new CodeSync(this, this.packages.store));
  }

  /** Resolves once the minion has asked to sign in. It starts by itself when the master lets it. */
  static async create(id: string, settings: MinionSettings): Promise<Minion> {
    const config = settings.readConfig();
    const learned = await loadGrains(cacheFolder(config, id));
    const setGrains = await loadSetGrains(config, id);
    const minion = new Minion(id, settings, { config, pillar: {}, learned, setGrains });
    // Under `brine-call --local`, a running proxy of the same id may own the unsent returns.
    if (!minion.isLocal) await minion.returns.load();
    minion.master = settings.link.join(id, {
      signedIn: () => void runInScope({ runtime: minion }, () => minion.signedIn()),
      revoked: (reason) => runInScope({ runtime: minion }, () => minion.revoked(reason)),
      facts: () => minion.facts(),
      job: (job, permit) => {
        const about = { calls: job.calls, metadata: job.metadata };
        const deliver = (result: JobResult): Promise<void> =>
          minion.returns.send({ ...result, jid: job.jid, about });
        void minion.jobs.run(job, { deliver, permit, isFromMaster: true });
      },
    });
    return minion;
  }

  get minion(): MinionControl {
    return (this.control ??= controlOf(this));
  }

  get view(): MinionView {
    return this.lifetimes.view;
  }

  get config(): ProxyConfig {
    return this.view.sources.config;
  }

  get files(): FileSource {
    return this.master.files;
  }

  get awaitsGrains(): boolean {
    return this.view.device.connector.isLoggingIn && this.view.sources.learned.from === undefined;
  }

  get isRevoked(): boolean {
    return this.revocation !== undefined;
  }

  get knowsPillar(): boolean {
    return knowsPillar(this.view.sources);
  }

  /** Resolves when the minion has started and its first login has worked or failed. */
  async settled(): Promise<void> {
    await this.started;
    await this.firstLogin;
  }

  /** Runs a function for someone on this machine. */
  call(call: Call, user: string, executors: ExecutorChoice = {}): Promise<JobResult> {
    if (this.phase === "waiting" && this.master.obstacle) {
      throw new CommandError(
        `${this.id} ${this.suspending ? "runs no jobs" : "has no pillar yet"}: ${this.revocation ?? this.master.obstacle}.`,
      );
    }
    const job: Job = { ...executors, jid: newJid(), calls: [call], tgt: this.id, tgt_type: "list", user };
    return this.jobs.run(job);
  }

  async stop(): Promise<void> {
    this.phase = "stopped";
    const closing = this.reconcilers.stop();
    const draining = this.jobs.drain(STOP_GRACE_SECONDS);
    this.markStarted();
    await Promise.all([draining, closing]);
    this.swapper.stop();
    if (!this.isLocal) this.events.close();
    await Promise.all([
      this.returns.close(),
      ...this.lifetimes.connections.map((each) => each.close("the proxy is stopping")),
    ]);
    this.master.leave();
  }

  async rightsNow(stored: Rights): Promise<Rights> {
    // A proxy whose master is away goes on by the rules that it was given.
    const asked = within(RIGHTS_SECONDS, "", this.master.grantsOf?.(stored.user));
    const grants = await asked.catch(() => undefined);
    if (grants === null)
      throw new CommandError(`it was not run: ${stored.user}, who added it, is no longer a user of the API`);
    return { ...stored, grants: grants ?? stored.grants };
  }

  admit(view: View): View {
    return admitted(this, view as MinionView, "");
  }

  readMine(query: MineQuery): Promise<Mapping> {
    return this.master.readMine(query);
  }

  runOwnJob(job: Job, report: boolean, isStillDue?: StartPermit): Promise<JobResult> {
    const { jid, calls, schedule, metadata } = job;
    const deliver = (result: JobResult, snapshot?: string): Promise<void> =>
      this.returns.send({ ...result, jid, own: { calls, schedule, metadata, snapshot } });
    const { device } = this.view;
    const isWaiting = device.connector.isLoggingIn;
    let confirming: Promise<void> | undefined;
    const permit = async (): Promise<void> => {
      await (confirming ??= this.master.confirmKey?.());
      if (this.revocation !== undefined) throw new CommandError(`it was not run: ${this.revocation}`);
      if (isWaiting || device !== this.view.device) await isStillDue?.();
      if (job.rights) job.rights = await this.rightsNow(job.rights);
    };
    return unscoped(() => this.jobs.run(job, { deliver: report ? deliver : undefined, permit }));
  }

  statusChanged(): void {
    const status = this.view.device.connector.status();
    const wantsNoDevice = this.isLocal && this.view.functions.proxytype === undefined;
    if (status.state === "connecting" || wantsNoDevice) return;
    this.log[status.state === "up" ? "info" : "error"](describeStatus(status));
    this.events.announce("connection", { ...status });
    if (status.state !== "up") return;
    this.reconcilers.mine.fill();
    this.recovery.start();
  }

  changeCutOff(): void {
    if (this.phase === "running" && this.view.device.connector.status().state === "up") this.recovery.start();
  }

  jobEnded(): Awaitable<void> {
    if (this.phase === "running") return this.packages.sweep();
  }

  async swapped(before: MinionView): Promise<void> {
    if (before.sources.learned.from !== this.view.sources.learned.from)
      this.reconcilers.deviceChanged(before.sources.learned.from !== undefined);
    if (this.phase !== "running") return;
    if (before.device !== this.view.device) {
      if (before.device.endpoint.problem === undefined) {
        this.log.info(
          "Pillar names another endpoint: running jobs finish on the old session, and new ones get a new one.",
        );
        this.events.announce("endpoint", { changed: true });
      }
      this.connect();
    }
    await Promise.all([this.reconcilers.reconcile(), this.services.onSwap?.(this)]);
  }

  private connect(): void {
    this.statusChanged();
    if (!this.isLazy) this.firstLogin = this.view.device.connector.start();
  }

  private async facts(): Promise<Candidate> {
    await this.started;
    await loggedIn(this);
    return candidateOf(this.id, this.view.sources, this.view.context);
  }

  /** Nothing more starts. A call that has the session may finish, so that no change is left half made. */
  private revoked(reason: string): void {
    this.revocation = reason;
    if (this.phase !== "running") return;
    this.phase = "waiting";
    // Jobs that wait for a start that was just about to end must go on to wait for the next.
    const release = this.markStarted;
    this.started = new Promise((resolve) => (this.markStarted = () => (resolve(), release())));
    this.log.warning(
      "The schedule, the beacons and the session stop until the master takes this minion again.",
    );
    this.reconcilers.halt();
    const connections = this.lifetimes.connections;
    for (const connection of connections) void connection.revoke(`nothing more was sent, since ${reason}`);
    const ended = this.jobs.endAll(STOP_GRACE_SECONDS, reason);
    this.suspending = ended.then(() => Promise.all(connections.map((each) => each.close(reason))));
  }

  private async signedIn(): Promise<void> {
    this.events.flush();
    void this.returns.flush();
    this.revocation = undefined;
    if (this.phase === "waiting") return this.start();
    if (this.phase !== "running") return;
    await this.swapper.resume();
    this.changeCutOff();
    this.reconcilers.mine.fill();
    this.events.announce("start", {});
  }

  private async start(): Promise<void> {
    this.phase = "starting";
    try {
      await this.suspending;
      if (this.view.device.revoked !== undefined) this.lifetimes.renewConnection();
      await inTurn(async () => (this.phase === "starting" ? this.updates.start() : undefined));
    } catch (error) {
      if (this.phase !== "starting") return;
      if (error instanceof LinkDownError) {
        this.phase = "waiting";
        return this.master.obstacle ? undefined : this.start();
      }
      this.log.error(`Start-up is incomplete: ${messageOf(error)}`);
    }
    if (this.phase !== "starting") return;
    if (this.isRevoked) return void (this.phase = "waiting");
    this.phase = "running";
    this.connect();
    await this.reconcilers.reconcile().catch((error: unknown) => this.log.error(messageOf(error)));
    if (this.phase !== "running") return;
    this.markStarted();
    this.events.announce("start", {});
    await this.services.onSwap?.(this).catch((error: unknown) => this.log.error(messageOf(error)));
  }
}
