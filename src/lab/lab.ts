import { randomBytes } from "node:crypto";
import { mkdirSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { masterSocket } from "../settings/master.ts";
import { CommandError } from "../base/errors.ts";
import { isMapping } from "../base/values/value.ts";
import { connectLocally } from "../protocol/rpc/socket.ts";
import { enableApi } from "./api.ts";
import type { LabUsers } from "./api.ts";
import { Daemon } from "./daemon.ts";
import type { DaemonCommand } from "./daemon.ts";
import { connect, startDevice } from "./devices.ts";
import type { NamedFault } from "./devices.ts";
import { masterConfig, pillarFiles, proxyConfig, SAMPLE_FILES } from "./files.ts";
import type { LabFolder } from "./folder.ts";
import { makeHistory } from "./history.ts";
import { freePorts } from "./free-ports.ts";
import { findNatsServer, natsCluster } from "./nats.ts";
import type { Router } from "./router/index.ts";
import { configureSites, firstSite, siteFiles } from "./sites.ts";
import type { RunProgress } from "../protocol/progress.ts";

/** More devices than this share one deltaproxy process. */
const MAX_UNPACKED = 10;
const CONTROL_ID = "pack";
/** The longest that a start may go without progress. */
const STALL_SECONDS = 60;

const masterFolder = (at: number): string => (at === 0 ? "" : `master${at + 1}/`);

/** A master and proxies as processes of their own, and simulated routers in this one. */
export class Lab {
  readonly routers: Router[] = [];
  /** How far the start has come. */
  stage = "starting the routers and the master";
  private readonly ending = new AbortController();
  /** Aborted on request, or with a CommandError as its reason when a daemon ends by itself. */
  readonly signal: AbortSignal = this.ending.signal;
  private readonly proxies: Daemon[] = [];
  readonly masters: Daemon[] = [];
  private readonly nats: Daemon[] = [];
  private readonly mayBeKilled = new Set<Daemon>();

  /** Unless the lab is bare, or the overlay has users of its own. */
  users: LabUsers | undefined;

  /**
   * `overlay` is a folder of the user's pillar, states and settings. It takes the place of the samples, the sites and
   * the history. A bare lab has no sites, history or API.
   */
  constructor(
    readonly folder: LabFolder,
    readonly overlay: string | undefined,
    private readonly isBare: boolean,
  ) {}

  /** Of each master that has the API on. */
  get apiUrls(): string[] {
    return this.masters.flatMap((master) => /The API is at (\S+)\/\./.exec(master.log())?.[1] ?? []);
  }

  get packed(): boolean {
    return this.routers.length > MAX_UNPACKED;
  }

  /** Resolves once every proxy has logged in. Call `close` whether or not it does. */
  async start(devices: number, faults: NamedFault[], masters: number): Promise<void> {
    const natsServer = masters > 1 && findNatsServer();
    const password = randomBytes(9).toString("base64url");
    for (let number = 1; number <= devices; number++)
      this.routers.push(await startDevice(number, password, faults));
    const control = this.packed ? CONTROL_ID : undefined;
    const hasHistory = !this.isBare && this.overlay === undefined;
    this.folder.write({ master: masterConfig(), ...pillarFiles(this.routers, control, hasHistory) });
    mkdirSync(this.folder.path("salt"));
    if (hasHistory) configureSites(this.routers);
    if (this.overlay === undefined) {
      connect(this.routers);
      this.folder.write(SAMPLE_FILES);
    } else this.folder.overlay(this.overlay);
    const masterFolders = Array.from({ length: masters }, (_, at) => masterFolder(at));
    if (hasHistory) this.folder.write(siteFiles(this.routers, masterFolders));
    if (!this.isBare) {
      const devices = firstSite(this.routers).map(({ hostname }) => hostname);
      this.users = await enableApi(this.folder, masterFolders, { devices, isReviewer: hasHistory });
    }
    const ports = natsServer
      ? await this.startCluster(natsServer, masters)
      : [await this.startMaster("master", this.folder.root)];
    this.startSyslog();
    this.folder.write({ proxy: proxyConfig(ports) });
    const ids = this.routers.map(({ hostname }) => hostname);
    for (const id of control ? [control] : ids)
      this.proxies.push(
        this.startDaemon(id, {
          command: "brine-proxy",
          configDir: this.folder.root,
          args: ["--proxyid", id],
        }),
      );
    await this.awaitLogins(new Set(ids));
    if (hasHistory) {
      this.stage = "making some history";
      const sound = this.routers.filter(({ number }) => !faults.some(({ router }) => router === number));
      await makeHistory(this.apiUrls[0]!, this.users!, sound, this.signal);
    }
    // A crash is there to be tried by killing a proxy, and a cluster by killing its parts.
    for (const proxy of this.proxies) this.mayBeKilled.add(proxy);
    if (natsServer) for (const daemon of [...this.masters, ...this.nats]) this.mayBeKilled.add(daemon);
  }

  interrupt(reason: unknown): void {
    this.ending.abort(reason);
  }

  async close(): Promise<void> {
    this.ending.abort();
    for (const daemons of [this.proxies, this.masters, this.nats])
      await Promise.all(daemons.map((daemon) => daemon.stop()));
    await Promise.all(this.routers.map((router) => router.close()));
    this.folder.release();
  }

  /** Each router sends to every master. */
  private startSyslog(): void {
    const ports = this.masters.flatMap(
      (master) => /Syslog is taken at \S+:(\d+)/.exec(master.log())?.[1] ?? [],
    );
    for (const { syslog } of this.routers) syslog.sendTo(...ports.map(Number));
    // Restarts and timers change links too. A large lab looks only when a config changes.
    if (this.packed) return;
    const timer = setInterval(
      () => this.routers.forEach(({ syslog }) => syslog.reportStates()),
      1000,
    ).unref();
    this.signal.addEventListener("abort", () => clearInterval(timer));
  }

  private startDaemon(name: string, launch: DaemonCommand): Daemon {
    const daemon = new Daemon(name, launch, this.folder);
    void daemon.ended.then(() => {
      if (this.signal.aborted || this.mayBeKilled.has(daemon)) return;
      this.interrupt(
        new CommandError(`The lab's process '${name}' has ended. Its log closes with:\n${daemon.logTail()}`),
      );
    });
    return daemon;
  }

  /** The first master has the lab's own folder, and each other one a folder in it. Gives their ports. */
  private async startCluster(program: string, masters: number): Promise<number[]> {
    const { folder } = this;
    const nats = await natsCluster((name) => folder.path("var", name));
    for (const [name, config] of nats.configs) {
      folder.write({ [`${name}.conf`]: config });
      this.nats.push(this.startDaemon(name, { program, args: ["-c", folder.path(`${name}.conf`)] }));
    }
    for (const [began, server] of this.nats.map((each) => [Date.now(), each] as const))
      while (!server.log().includes("Server is ready"))
        await this.waitOn(began, () => `NATS did not start:\n${server.logTail()}`);
    // Fixed, so that a master can be started again by hand.
    const starts = (await freePorts(masters)).map((port, at) => {
      const name = `master${at + 1}`;
      const [subfolder, top] = [masterFolder(at), at === 0 ? "" : "../"];
      folder.write({ [`${subfolder}master`]: masterConfig(port, top) + nats.setting(name) });
      return this.startMaster(name, folder.path(subfolder));
    });
    return Promise.all(starts);
  }

  /** Gives the port that it took. */
  private async startMaster(name: string, configDir: string): Promise<number> {
    const master = this.startDaemon(name, { command: "brine-master", configDir });
    this.masters.push(master);
    for (const began = Date.now(); ;) {
      const port = /is listening on 127\.0\.0\.1:(\d+)/.exec(master.log())?.[1];
      if (port) return Number(port);
      await this.waitOn(began, () => `The master did not start:\n${master.logTail()}`);
    }
  }

  private async awaitLogins(waiting: Set<string>): Promise<void> {
    const socket = masterSocket({ root_dir: this.folder.path("var") });
    const master = await connectLocally(socket, "The lab's master has stopped.");
    if (!master) throw new CommandError("The lab's master has stopped.");
    let progressed = Date.now();
    const take = (item: RunProgress): void => {
      if (!("result" in item) || !isMapping(item.result.return) || item.result.return.state !== "up") return;
      waiting.delete(item.id);
      progressed = Date.now();
    };
    const explain = (): string => {
      const [first] = waiting;
      const proxy = this.proxies.find(({ name }) => name === first) ?? this.proxies[0];
      return `${waiting.size} device(s) did not come up, ${first} among them:\n${proxy?.logTail()}`;
    };
    try {
      while (waiting.size > 0) {
        this.stage = `${this.routers.length - waiting.size} of ${this.routers.length} routers are up`;
        await this.waitOn(progressed, explain);
        // Asking only those that have logged in keeps the job list short.
        const tgt = this.routers
          .filter(({ hostname, logins }) => logins > 0 && waiting.has(hostname))
          .map(({ hostname }) => hostname);
        if (tgt.length === 0) continue;
        const calls = [{ fun: "proxy.status", typed: [] }];
        const request = { tgt, tgt_type: "list", calls, user: "brine-lab", timeout: 5 };
        await master.call("publish", request, (item) => take(item as RunProgress));
      }
    } finally {
      master.close("the lab has started");
    }
  }

  private async waitOn(since: number, explain: () => string): Promise<void> {
    await pause(50);
    this.signal.throwIfAborted();
    if (Date.now() - since > STALL_SECONDS * 1000) throw new CommandError(explain());
  }
}
