import { messageOf } from "../../data/errors.ts";
import { equal } from "../../data/value.ts";
import { log } from "../../support/log.ts";
import { Queue } from "../../support/queue.ts";
import { unscoped } from "../../support/unscoped.ts";
import type { BusEvent } from "../bus.ts";
import type { JobRequest, Progress } from "../jobs.ts";
import type { Master } from "../master.ts";
import type { Table } from "../store/store.ts";
import { changesBetween, some } from "./changes.ts";
import type { Changes } from "./changes.ts";
import type { Reading } from "./reader.ts";
import type { Source } from "./source.ts";

const TICK_MS = 500;
const USER = "inventory";
/** Whoever runs one of these expects the inventory as it is now. */
const WANTS_FRESH = /^saltutil\.(refresh_(pillar|grains|beacons)|sync_all)$/;

interface Seen {
  source: Source;
  reading?: Reading;
}

export interface Refreshed {
  refreshed: string[];
  failed: [id: string, reason: string][];
}

/** Watches the inventories, and has the minions that a change concerns refresh their pillar. */
export class Follower {
  /** The minions whose pillar is behind the inventory: whether they catch up by themselves, and why they have not. */
  readonly behind = new Map<string, { isAutomatic: boolean; wasAsked?: boolean; failure?: string }>();
  readonly lastChanges = new Map<string, Changes & { at: string }>();
  private seen?: Map<string, Seen>;
  /** Those that left a fleet. Once stopped they are not behind: a minion fetches its pillar when it starts. */
  private readonly left = new Set<string>();
  /** The batches of one rollout share their calls, and one reading serves them all. */
  private readonly served = new WeakSet<object>();
  /** Those that another master has refreshed, each with the edition of the inventories that it had. */
  private readonly settled = new Map<string, string>();
  private readonly turns = new Queue();
  private readonly stopped = new AbortController();
  private readonly cleanups: (() => void)[] = [];
  private compared?: Source[];
  private isQueued = false;

  constructor(
    private readonly master: () => Master,
    private readonly table: Table<{ format: 1; behind: [string, boolean][] }>,
  ) {}

  async start(): Promise<void> {
    const { bus, inventory, jobs, peers } = this.master();
    const stored = await this.table.get("behind");
    for (const [id, isAutomatic] of stored?.format === 1 ? stored.behind : [])
      this.behind.set(id, { isAutomatic });
    this.seen = seenOf(await inventory.sources());
    inventory.onRead = () => this.soon();
    jobs.onPublish = (request) => this.beforeJob(request);
    peers.serve("inventory-expire", () => this.withSources((source) => source.expire()));
    peers.serve<[string[], string]>("inventory-settled", ([ids, edition]) => {
      for (const id of ids) this.settled.set(id, edition);
      this.soon();
    });
    const poll = (): void => this.withSources((source) => source.poll());
    const timer = setInterval(poll, TICK_MS).unref();
    this.cleanups.push(
      () => clearInterval(timer),
      bus.subscribe((event) => this.hear(event)),
    );
  }

  async stop(): Promise<void> {
    this.stopped.abort();
    for (const cleanup of this.cleanups) cleanup();
    await this.master().inventory.stop();
  }

  /** Runs `read`, then refreshes every minion that is behind, whatever `auto_refresh` says. */
  after(read: () => Promise<unknown>): Promise<Refreshed> {
    return this.turns.run(async () => (await read(), this.catchUp(true)));
  }

  private hear({ tag, data }: BusEvent): void {
    const [, id = "", what] = /^salt\/minion\/([^/]+)\/(start|pillar)$/.exec(tag) ?? [];
    const entry = this.behind.get(id);
    if (entry && what === "start") {
      delete entry.failure;
      this.soon();
    }
    // It has taken a new pillar, whoever asked. One that is yet to be asked may have fetched it before the change.
    if (entry && what === "pillar" && (entry.wasAsked || !entry.isAutomatic)) this.behind.delete(id);
    if (tag.startsWith("salt/run/") && tag.endsWith("/new") && String(data.fun).startsWith("runner.pillar."))
      this.withSources((source) => source.expire());
  }

  private beforeJob({ calls, user }: JobRequest): void {
    if (user === USER || !calls.some(({ fun }) => WANTS_FRESH.test(fun)) || this.served.has(calls)) return;
    this.served.add(calls);
    this.master().peers.tell("inventory-expire", null);
    this.withSources((source) => source.expire());
  }

  private withSources(action: (source: Source) => void): void {
    const each = (sources: Source[]): void => {
      if (this.stopped.signal.aborted) return;
      sources.forEach(action);
      if (sources !== this.compared) this.soon();
    };
    this.master().inventory.sources().then(each).catch(complain);
  }

  private soon(): void {
    if (this.isQueued) return;
    this.isQueued = true;
    unscoped(() => this.turns.run(() => ((this.isQueued = false), this.catchUp(false)))).catch(complain);
  }

  private async catchUp(isAsked: boolean): Promise<Refreshed> {
    const outcome: Refreshed = { refreshed: [], failed: [] };
    if (this.stopped.signal.aborted) return outcome;
    const { keys, minions, inventory, peers } = this.master();
    const sources = await inventory.sources();
    if (this.compare(sources)) await this.remember();
    const known = this.behind.size;
    const edition = sources.map(({ digest }) => digest).join();
    for (const id of this.behind.keys()) if (this.settled.get(id) === edition) this.behind.delete(id);
    // A minion gets its pillar from the master that holds its link, so each master refreshes its own.
    const due = (): string[] =>
      [...this.behind]
        .filter(
          ([id, { isAutomatic, failure }]) => minions.isHere(id) && (isAsked || (isAutomatic && !failure)),
        )
        .map(([id]) => id);
    // Control minions first: they stop the devices that have left, which then need no refresh.
    const controls = new Set(sources.flatMap(({ settings }) => Object.keys(settings.fleets)));
    for (const isControl of [true, false])
      await this.refresh(
        due().filter((id) => controls.has(id) === isControl),
        outcome,
      );
    for (const id of outcome.refreshed) this.settled.delete(id);
    if (outcome.refreshed.length > 0) peers.tell("inventory-settled", [outcome.refreshed, edition]);
    for (const id of this.behind.keys())
      if (!keys.isAccepted(id) || (!minions.isConnected(id) && this.left.delete(id))) this.behind.delete(id);
    if (this.behind.size !== known) await this.remember();
    return outcome;
  }

  /** Notes whom the differences since the last look concern, and says whether there is anyone. */
  private compare(sources: Source[]): boolean {
    const { keys, bus, peers } = this.master();
    const [before, now] = [this.seen ?? new Map<string, Seen>(), (this.seen = seenOf(sources))];
    this.compared = sources;
    let isAnyone = false;
    for (const name of new Set([...before.keys(), ...now.keys()])) {
      const [old, current] = [before.get(name), now.get(name)];
      if (old?.reading === current?.reading) continue;
      const { reader, settings } = ((current ?? old) as Seen).source;
      const changes = changesBetween(old?.reading, current?.reading);
      const touched = new Set(
        [...changes.added, ...changes.changed, ...changes.removed].map((id) => reader.keyOf(id)),
      );
      const idsOf = (seen: Seen | undefined, id: string): string[] | null => {
        const ids = seen?.source.fleet(id, seen.reading);
        return Array.isArray(ids) ? ids.toSorted() : null;
      };
      for (const id of keys.accepted()) {
        const served = idsOf(old, id);
        if (!touched.has(reader.keyOf(id)) && equal(served, idsOf(current, id))) continue;
        for (const device of served ?? [])
          if (!current?.reading?.devices.has(reader.keyOf(device))) this.left.add(device);
        this.behind.set(id, { isAutomatic: settings.auto_refresh });
        isAnyone = true;
      }
      if (touched.size === 0) continue;
      this.lastChanges.set(name, { at: new Date().toISOString(), ...changes });
      // Every master finds the same change, and a reaction to it is to run once.
      if (peers.isEldest) bus.publish("salt/inventory/changed", { source: name, ...changes });
      const counts = `${changes.added.length} added, ${changes.changed.length} changed, ${changes.removed.length} removed`;
      log.info(`The inventory ${name} has changed: ${counts}.`);
    }
    return isAnyone;
  }

  private async refresh(ids: string[], outcome: Refreshed): Promise<void> {
    if (ids.length === 0 || this.stopped.signal.aborted) return;
    const { jobs, config } = this.master();
    const failed: Refreshed["failed"] = [];
    for (const id of ids) Object.assign(this.behind.get(id) ?? {}, { wasAsked: true });
    const onProgress = (progress: Progress): void => {
      if ("jid" in progress || ("silence" in progress && progress.silence !== "unknown")) return;
      const { id } = progress;
      if ("result" in progress && progress.result.retcode === 0) {
        this.behind.delete(id);
        this.left.delete(id);
        return void outcome.refreshed.push(id);
      }
      const failure = "result" in progress ? String(progress.result.return) : "it did not answer";
      Object.assign(this.behind.get(id) ?? {}, { failure });
      failed.push([id, failure]);
    };
    await jobs.publish(
      {
        tgt: ids,
        tgt_type: "list",
        calls: [{ fun: "saltutil.refresh_pillar" }],
        user: USER,
        module_executors: [],
      },
      { timeout: config().timeout, onProgress, gone: this.stopped.signal },
    );
    outcome.failed = outcome.failed.concat(failed);
    if (failed.length > 0)
      log.error(`${some(failed.map(([id]) => id))} failed to refresh for the inventory: ${failed[0]?.[1]}`);
  }

  /** A minion that is away may come back to another run of the master. */
  private async remember(): Promise<void> {
    if (this.stopped.signal.aborted) return;
    const behind = [...this.behind].map(([id, { isAutomatic }]): [string, boolean] => [id, isAutomatic]);
    await this.table.put("behind", { format: 1, behind });
  }
}

function seenOf(sources: Source[]): Map<string, Seen> {
  return new Map(sources.map((source) => [source.settings.name, { source, reading: source.reading }]));
}

function complain(error: unknown): void {
  log.error(`The inventory could not be followed: ${messageOf(error)}`);
}
