import { randomBytes } from "node:crypto";
import { mkdirSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { masterSocket } from "../config/master.ts";
import { CommandError } from "../data/errors.ts";
import { isMapping } from "../data/value.ts";
import type { Progress } from "../master/jobs.ts";
import { connectLocally } from "../rpc/socket.ts";
import { Daemon } from "./daemon.ts";
import { startDevice } from "./devices.ts";
import type { Fault } from "./devices.ts";
import { MASTER_CONFIG, pillarFiles, proxyConfig } from "./files.ts";
import type { LabFolder } from "./folder.ts";
import type { Router } from "./router/index.ts";

/** More devices than this share one deltaproxy process. */
const MAX_UNPACKED = 10;
const CONTROL_ID = "pack";
/** The longest that a start may go without progress. */
const PATIENCE_SECONDS = 60;

/** A master and proxies as processes of their own, and simulated routers in this one. */
export class Lab {
  readonly routers: Router[] = [];
  /** Aborted on request, or with a CommandError as its reason when a daemon ends by itself. */
  readonly signal: AbortSignal;
  private readonly ending = new AbortController();
  private readonly proxies: Daemon[] = [];
  private master?: Daemon;

  /** `overlay` is a folder of the user's pillar, states and settings. */
  constructor(
    readonly folder: LabFolder,
    private readonly overlay?: string,
  ) {
    this.signal = this.ending.signal;
  }

  get packed(): boolean {
    return this.routers.length > MAX_UNPACKED;
  }

  /** Resolves once every proxy has logged in. Call `close` whether or not it does. */
  async start(devices: number, faults: Fault[] = []): Promise<void> {
    const password = randomBytes(9).toString("base64url");
    for (let number = 1; number <= devices; number++)
      this.routers.push(await startDevice(number, password, faults));
    const control = this.packed ? CONTROL_ID : undefined;
    this.folder.write({ master: MASTER_CONFIG, ...pillarFiles(this.routers, control) });
    mkdirSync(this.folder.path("salt"));
    if (this.overlay !== undefined) this.folder.overlay(this.overlay);
    this.folder.write({ proxy: proxyConfig(await this.startMaster()) });
    const ids = this.routers.map(({ hostname }) => hostname);
    for (const id of control ? [control] : ids)
      this.proxies.push(this.startDaemon(id, "brine-proxy", "--proxyid", id));
    await this.awaitLogins(new Set(ids));
  }

  interrupt(reason: unknown): void {
    this.ending.abort(reason);
  }

  async close(): Promise<void> {
    this.ending.abort();
    await Promise.all(this.proxies.map((proxy) => proxy.stop()));
    await this.master?.stop();
    await Promise.all(this.routers.map((router) => router.close()));
    this.folder.release();
  }

  private startDaemon(name: string, ...words: [string, ...string[]]): Daemon {
    const daemon = new Daemon(name, words, this.folder);
    void daemon.ended.then(() => {
      if (this.signal.aborted) return;
      this.interrupt(
        new CommandError(
          `The lab's process '${name}' has ended. Its log closes with:\n${daemon.lastWords()}`,
        ),
      );
    });
    return daemon;
  }

  /** Gives the port that it took. */
  private async startMaster(): Promise<number> {
    const master = (this.master = this.startDaemon("master", "brine-master"));
    for (const began = Date.now(); ;) {
      const port = /is listening on 127\.0\.0\.1:(\d+)/.exec(master.log())?.[1];
      if (port) return Number(port);
      await this.waitOn(began, () => `The master did not start:\n${master.lastWords()}`);
    }
  }

  private async awaitLogins(waiting: Set<string>): Promise<void> {
    const socket = masterSocket({ root_dir: this.folder.path("var") });
    const master = await connectLocally(socket, "The lab's master has stopped.");
    if (!master) throw new CommandError("The lab's master has stopped.");
    let progressed = Date.now();
    const take = (item: Progress): void => {
      if (!("result" in item) || !isMapping(item.result.return) || item.result.return.state !== "up") return;
      waiting.delete(item.id);
      progressed = Date.now();
    };
    const complaint = (): string => {
      const [first] = waiting;
      const proxy = this.proxies.find(({ name }) => name === first) ?? this.proxies[0];
      return `${waiting.size} device(s) did not come up, ${first} among them:\n${proxy?.lastWords()}`;
    };
    try {
      while (waiting.size > 0) {
        await this.waitOn(progressed, complaint);
        // Asking only those that have logged in keeps the job list short.
        const tgt = this.routers
          .filter(({ hostname, logins }) => logins > 0 && waiting.has(hostname))
          .map(({ hostname }) => hostname);
        if (tgt.length === 0) continue;
        const calls = [{ fun: "proxy.status", typed: [] }];
        const request = { tgt, tgt_type: "list", calls, user: "brine-lab", timeout: 5 };
        await master.call("publish", request, (item) => take(item as Progress));
      }
    } finally {
      master.close("the lab has started");
    }
  }

  private async waitOn(since: number, complaint: () => string): Promise<void> {
    await pause(50);
    this.signal.throwIfAborted();
    if (Date.now() - since > PATIENCE_SECONDS * 1000) throw new CommandError(complaint());
  }
}
