import type { ClusterConfig } from "../../../settings/cluster.ts";
import type { MasterConfig } from "../../../settings/master.ts";
import { CommandError, messageOf } from "../../../base/errors.ts";
import { newJid } from "../../../base/jid.ts";
import { log, logFailure } from "../../../base/log.ts";
import type { Bus } from "../events/bus.ts";
import type { PeerAnswer, Peers } from "./peers.ts";
import { Nats } from "../../store/nats/connection.ts";
import { NatsStore } from "../../store/nats/store.ts";
import { natsBus } from "./bus.ts";
import { ALL, PeerChannel } from "./channel.ts";
import { JobForwarder } from "./job-forwarder.ts";
import { LinkDirectory } from "./directory.ts";
import { ClusterHealth } from "./health.ts";
import { hashRoots, statusOf } from "./status.ts";
import type { MasterReport, ClusterStatus } from "./status.ts";
import type { Minions } from "../minions/minions.ts";
import type { Jobs } from "../jobs/jobs.ts";
import { gather } from "../../store/large-results.ts";

const SWEEP_SECONDS = 300;

/** A master's part in a cluster. Every decision that masters must agree on is a write to JetStream. */
export class Cluster implements Peers {
  readonly isCluster = true;
  /** A proxy takes 8 s to give up a silent master, and 5 s to try an unsent return again. */
  readonly moveSeconds = 20;
  readonly bus: Bus;
  readonly directory: LinkDirectory;

  private readonly channel: PeerChannel;
  private forwarder?: JobForwarder;
  private readonly health: ClusterHealth;
  private readonly timers: NodeJS.Timeout[];

  private constructor(
    readonly nats: Nats,
    readonly store: NatsStore,
    private readonly config: () => MasterConfig,
  ) {
    this.channel = new PeerChannel(nats);
    this.bus = natsBus(this.channel);
    this.directory = new LinkDirectory(this.channel, nats.config.name);

    this.health = new ClusterHealth(nats, () => store.probe());
    this.channel.serve("status", () => this.report());

    const sweep = (): void =>
      void store.sweep().catch(logFailure("The store could not be tidied", "warning"));
    this.timers = [
      setInterval(() => {
        this.health.tick();
        if (!nats.outage) this.directory.heartbeat();
      }, 1000),
      setInterval(sweep, SWEEP_SECONDS * 1000 * (1 + Math.random() / 5)),
    ];
  }

  static async join(config: ClusterConfig, masterConfig: () => MasterConfig): Promise<Cluster> {
    const nats = await Nats.connect(config);
    log.info(`Connected to NATS at ${nats.core.getServer()}, as the master ${config.name}.`);
    const cluster = new Cluster(nats, await NatsStore.open(nats), masterConfig);
    try {
      const { token } = cluster.channel;
      const others = (await gather(cluster.store.roster.scan())).map(([, member]) => member.token);
      const keepJobs = masterConfig().keep_jobs_seconds;
      await Promise.all([
        cluster.store.roster.put(config.name, { token, keepJobs }),
        cluster.directory.greet(others),
      ]);
      return cluster;
    } catch (error) {
      await cluster.close();
      throw error;
    }
  }

  /** From now on jobs pass between this master and the others. */
  connect(minions: Minions, jobs: Jobs): void {
    minions.remote = this.forwarder = new JobForwarder(this.channel, this.directory, minions, jobs);
    this.directory.onLost = (ids) => {
      if (!this.isOldest) return;
      for (const id of ids) if (!minions.isConnected(id)) minions.announceLink(id, "away");
    };
  }

  async status(options: { minions: boolean; seconds: number }): Promise<ClusterStatus> {
    const [answer, others] = await Promise.all([
      this.report(),
      this.ask<MasterReport>("status", null, options.seconds),
    ]);
    const store = Promise.all([gather(this.store.roster.keys()), this.store.describe()]);
    return statusOf([{ name: this.nats.config.name, answer }, ...others], store, options);
  }

  get cutOff(): string | undefined {
    return this.nats.cutOff;
  }

  onCutOff(listener: () => void): void {
    this.health.listeners.push(listener);
  }

  detectPause(): void {
    this.health.detectPause();
  }

  async ready(): Promise<void> {
    if (this.cutOff) throw new CommandError(this.cutOff);
    await this.store.sync();
  }

  /** Two masters can make one job id in the same millisecond, and only the store would tell. */
  questionId(): string {
    return `${newJid()}_${this.channel.token}`;
  }

  tell(topic: string, body: unknown, jid?: string): void {
    const sender = jid && (/^\d+_([\da-f]{24})$/.exec(jid)?.[1] ?? this.forwarder?.senders.get(jid));
    this.channel.tell(sender || ALL, topic, body);
  }

  ask<T>(topic: string, body: unknown, seconds: number): Promise<PeerAnswer<T>[]> {
    return Promise.all(
      [...this.directory.members.values()].map(({ token, name }) =>
        this.channel.call<T>(token, topic, body, seconds).then(
          (answer) => ({ name, answer }),
          (error: unknown) => ({ name, failure: messageOf(error) }),
        ),
      ),
    );
  }

  get isOldest(): boolean {
    return this.oldest() === this.channel.token;
  }

  async askOldest<T>(topic: string, body: unknown, seconds: number): Promise<T | undefined> {
    return this.isOldest
      ? undefined
      : this.channel.call<T>(this.oldest(), topic, body, seconds).catch(() => undefined);
  }

  serve<T>(topic: string, handler: (body: T) => unknown): void {
    this.channel.serve(topic, handler);
  }

  async close(): Promise<void> {
    this.timers.forEach(clearInterval);
    this.directory.leave();
    await this.store.close();
  }

  private oldest(): string {
    return [this.channel.token, ...this.directory.members.keys()].sort()[0] as string;
  }

  private async report(): Promise<MasterReport> {
    return { minions: this.directory.ids(), cutOff: this.cutOff, ...(await hashRoots(this.config())) };
  }
}
