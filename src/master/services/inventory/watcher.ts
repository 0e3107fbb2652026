import { equal, isMapping } from "../../../base/values/value.ts";
import type { Mapping } from "../../../base/values/value.ts";
import { addressOf } from "../../../runtime/endpoint.ts";
import { log, logFailure } from "../../../base/log.ts";
import { coalesced, Queue } from "../../../base/async/queue.ts";
import { unscoped } from "../../../base/async/unscoped.ts";
import type { BusEvent } from "../events/bus.ts";
import type { JobRequest, JobServices } from "../jobs/jobs.ts";
import type { StoreTable } from "../../store/store.ts";
import { SharedAddresses } from "./addresses.ts";
import { changesBetween, listFew } from "./changes.ts";
import type { InventoryReading } from "./reader.ts";
import type { InventorySource } from "./source.ts";
import type { Inventory } from "./inventory.ts";
import type { Pillars } from "../pillar/pillars.ts";
import type { RunProgress } from "../../../protocol/progress.ts";
import { UNATTENDED } from "../../../protocol/job.ts";

const TICK_MS = 500;
const USER = UNATTENDED.inventory;
/** Whoever runs one of these expects the inventory as it is now. */
const WANTS_FRESH = /^saltutil\.(refresh_(pillar|grains|beacons)|sync_all)$/;

const logWatchFailure = logFailure("The inventory could not be watched");

interface SeenSource {
  source: InventorySource;
  reading?: InventoryReading;
}

interface Refreshed {
  refreshed: string[];
  failed: [id: string, reason: string][];
}

/** Watches the inventories, and has the minions that a change concerns refresh their pillar. */
export class InventoryWatcher {
  /** The minions whose pillar is behind the inventory: whether they catch up by themselves, and why they have not. */
  readonly behind = new Map<string, { isAutomatic: boolean; wasAsked?: boolean; failure?: string }>();
  readonly lastChanges = new Map<string, Mapping>();
  private seen = new Map<string, SeenSource>();
  /** Those that the inventories no longer give a minion. Once stopped they are not behind: a start fetches pillar. */
  private readonly left = new Set<string>();
  /** The batches of one rollout share their calls, and one reading serves them all. */
  private readonly served = new WeakSet<object>();
  /** Those that another master has refreshed, each with the digests of the inventories that it had. */
  private readonly settled = new Map<string, string>();
  private readonly queue = new Queue();
  private readonly stopped = new AbortController();
  private compared?: InventorySource[];
  private readonly sharedCatchUp = coalesced(() => this.catchUp(false).catch(logWatchFailure), this.queue);

  constructor(
    private readonly services: JobServices & { inventory: Inventory; pillars: Pillars },
    private readonly table: StoreTable<
      { format: 1; behind: [string, boolean][] } | { format: 1; left: string[] }
    >,
  ) {
    services.minions.isRetired = (id) => this.isRetired(id);
  }

  async start(): Promise<void> {
    const { bus, inventory, jobs, peers, pillars } = this.services;
    for (const stored of [await this.table.get("behind"), await this.table.get("left")]) {
      if (stored?.format !== 1) continue;
      if ("left" in stored) for (const id of stored.left) this.left.add(id);
      else for (const [id, isAutomatic] of stored.behind) this.behind.set(id, { isAutomatic });
    }
    inventory.addresses = new SharedAddresses(
      () => inventory.sources(),
      (id) => pillars.preview(id),
    );
    this.seen = seenOf(await inventory.sources());
    inventory.onRead = () => this.scheduleCatchUp();
    jobs.onPublish = (request) => this.beforeJob(request);
    peers.serve("inventory-expire", () => this.withSources((source) => source.expire()));
    peers.serve<[string[], string]>("inventory-settled", ([ids, digest]) => {
      for (const id of ids) this.settled.set(id, digest);
      this.scheduleCatchUp();
    });
    const poll = (): void => this.withSources((source) => source.poll());
    const timer = setInterval(poll, TICK_MS).unref();
    const unsubscribe = bus.subscribe((event) => this.onEvent(event));
    this.stopped.signal.addEventListener("abort", () => (clearInterval(timer), unsubscribe()));
  }

  async stop(): Promise<void> {
    this.stopped.abort();
    await this.services.inventory.stop();
  }

  /** Runs `read`, then refreshes every minion that is behind, whatever `auto_refresh` says. */
  after(read: () => Promise<unknown>): Promise<Refreshed> {
    return this.queue.run(async () => (await read(), this.catchUp(true)));
  }

  /** Whether `id` has left the inventories and stopped. Its key stays, but it is not missed. */
  isRetired(id: string): boolean {
    return this.left.has(id) && !this.services.minions.isConnected(id);
  }

  private onEvent({ tag, data }: BusEvent): void {
    const [, id = "", what] = /^salt\/minion\/([^/]+)\/(start|pillar)$/.exec(tag) ?? [];
    const entry = this.behind.get(id);
    if (what === "start") delete entry?.failure;
    if ((entry && what === "start") || this.left.has(id)) this.scheduleCatchUp();
    if (tag === "salt/key" && this.left.has(String(data.id))) this.scheduleCatchUp();
    // It has taken a new pillar, whoever asked. One that is yet to be asked may have fetched it before the change.
    if (entry && what === "pillar" && (entry.wasAsked || !entry.isAutomatic)) this.behind.delete(id);
    if (tag.startsWith("salt/run/") && tag.endsWith("/new") && String(data.fun).startsWith("runner.pillar."))
      this.withSources((source) => source.expire());
  }

  /** Has NetBox read anew, if the job asks for that. A rollout asks before it takes its snapshot. */
  private beforeJob({ calls, user }: JobRequest): void {
    if (user === USER || !calls.some(({ fun }) => WANTS_FRESH.test(fun)) || this.served.has(calls)) return;
    this.served.add(calls);
    this.services.peers.tell("inventory-expire", null);
    this.withSources((source) => source.expire());
  }

  private withSources(action: (source: InventorySource) => void): void {
    const each = (sources: InventorySource[]): void => {
      if (this.stopped.signal.aborted) return;
      sources.forEach(action);
      if (sources !== this.compared) this.scheduleCatchUp();
    };
    this.services.inventory.sources().then(each).catch(logWatchFailure);
  }

  private scheduleCatchUp(): void {
    void unscoped(this.sharedCatchUp);
  }

  private async catchUp(isAsked: boolean): Promise<Refreshed> {
    const outcome: Refreshed = { refreshed: [], failed: [] };
    if (this.stopped.signal.aborted) return outcome;
    const { keys, minions, inventory, peers } = this.services;
    const sources = await inventory.sources();
    if (this.compare(sources)) await this.save();
    const known = this.behind.size + this.left.size;
    const digest = sources.map((source) => source.digest).join();
    for (const id of this.behind.keys()) if (this.settled.get(id) === digest) this.behind.delete(id);
    // A minion gets its pillar from the master that holds its link, so each master refreshes its own.
    const due = (isControl: boolean): string[] =>
      [...this.behind]
        .filter(([, { isAutomatic, failure }]) => isAsked || (isAutomatic && !failure))
        .map(([id]) => id)
        .filter((id) => minions.isHere(id) && this.isControl(id) === isControl);
    // Control minions first: they stop the devices that have left, which then need no refresh.
    await this.refresh(due(true), outcome);
    await this.refresh(due(false), outcome);
    for (const id of outcome.refreshed) this.settled.delete(id);
    if (outcome.refreshed.length > 0) peers.tell("inventory-settled", [outcome.refreshed, digest]);
    for (const id of this.behind.keys())
      if (!keys.isAccepted(id) || this.isRetired(id)) this.behind.delete(id);
    for (const id of this.left) if (!keys.isAccepted(id) || this.runsWithoutFleet(id)) this.left.delete(id);
    if (this.behind.size + this.left.size !== known) await this.save();
    return outcome;
  }

  /** Whether a minion that left the inventory still has a device and a process, from somewhere else. */
  private runsWithoutFleet(id: string): boolean {
    const { minions } = this.services;
    const { proxy } = minions.factsOf(id)?.pillar ?? {};
    const hasDevice = isMapping(proxy) && addressOf(proxy).host !== null;
    const isSettled = [...this.behind.keys()].every((each) => each !== id && !this.isControl(each));
    return hasDevice && minions.isConnected(id) && isSettled;
  }

  private isControl(id: string): boolean {
    return this.compared?.some(({ settings }) => Object.hasOwn(settings.fleets, id)) ?? false;
  }

  /** Notes whom the differences since the last look concern, and says whether there is anyone. */
  private compare(sources: InventorySource[]): boolean {
    const { keys, bus, peers, inventory } = this.services;
    const [before, now] = [this.seen, (this.seen = seenOf(sources))];
    this.compared = sources;
    if (
      before.size === now.size &&
      [...now].every(([name, { reading }]) => before.get(name)?.reading === reading)
    )
      return false;
    let isAnyone = this.noteWhoLeft(before, now);
    for (const name of new Set([...before.keys(), ...now.keys()])) {
      const [old, current] = [before.get(name), now.get(name)];
      if (old?.reading === current?.reading) continue;
      const { reader, settings } = ((current ?? old) as SeenSource).source;
      const changes = changesBetween(old?.reading, current?.reading);
      const lists = [changes.added, changes.changed, changes.removed];
      const touched = new Set(lists.flat().map((id) => reader.keyOf(id)));
      const idsOf = (seen: SeenSource | undefined, id: string): string[] | null => {
        const ids = seen?.source.fleet(id, seen.reading);
        return Array.isArray(ids) ? ids.toSorted() : null;
      };
      for (const id of keys.accepted()) {
        const isTouched = touched.has(reader.keyOf(id)) || inventory.addresses?.refused.has(id);
        if (!isTouched && equal(idsOf(old, id), idsOf(current, id))) continue;
        this.behind.set(id, { isAutomatic: settings.auto_refresh });
        isAnyone = true;
      }
      if (touched.size === 0) continue;
      const [added, changed, removed] = lists.map((ids) => ids.length) as [number, number, number];
      this.lastChanges.set(name, { at: new Date().toISOString(), added, changed, removed });
      // Every master finds the same change, and a reaction to it is to run once.
      if (peers.isOldest) bus.publish("salt/inventory/changed", { source: name, ...changes });
      log.info(`The inventory ${name} has changed: ${added} added, ${changed} changed, ${removed} removed.`);
    }
    return isAnyone;
  }

  /** Says whether `left` may have changed. */
  private noteWhoLeft(before: Map<string, SeenSource>, now: Map<string, SeenSource>): boolean {
    // An inventory that cannot be read has removed nobody.
    if ([...now].some(([name, { reading }]) => !reading && before.get(name)?.reading)) return false;
    const [had, has] = [membershipIn(before), membershipIn(now)];
    let hasChanged = false;
    for (const id of this.services.keys.accepted()) {
      const [was, is] = [had(id), has(id)];
      if (is < was) this.left.add(id);
      if (is > was) this.left.delete(id);
      hasChanged ||= is !== was;
    }
    return hasChanged;
  }

  private async refresh(ids: string[], outcome: Refreshed): Promise<void> {
    if (ids.length === 0 || this.stopped.signal.aborted) return;
    const { jobs, config } = this.services;
    const failed: Refreshed["failed"] = [];
    for (const id of ids) Object.assign(this.behind.get(id) ?? {}, { wasAsked: true });
    const onProgress = (progress: RunProgress): void => {
      if (!("id" in progress) || ("silence" in progress && progress.silence !== "unknown")) return;
      const { id } = progress;
      if ("result" in progress && progress.result.retcode === 0) {
        this.behind.delete(id);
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
      log.error(
        `${listFew(failed.map(([id]) => id))} failed to refresh for the inventory: ${failed[0]?.[1]}`,
      );
  }

  /** A minion that is away may come back to another run of the master. */
  private async save(): Promise<void> {
    if (this.stopped.signal.aborted) return;
    const behind = [...this.behind].map(([id, { isAutomatic }]): [string, boolean] => [id, isAutomatic]);
    await Promise.all([
      this.table.put("behind", { format: 1, behind }),
      this.table.put("left", { format: 1, left: [...this.left] }),
    ]);
  }
}

function seenOf(sources: InventorySource[]): Map<string, SeenSource> {
  return new Map(sources.map((source) => [source.settings.name, { source, reading: source.reading }]));
}

/** Gives 2 for an id that is in a fleet, 1 for one that is only listed, and 0 for any other. */
function membershipIn(seen: Map<string, SeenSource>): (id: string) => number {
  const tests = [...seen.values()].flatMap(({ source, reading }) => {
    if (!reading) return [];
    const { reader } = source;
    const inFleets = new Set(source.inFleets(reading).map((id) => reader.keyOf(id)));
    return (id: string) =>
      Number(inFleets.has(reader.keyOf(id))) + Number(reading.devices.has(reader.keyOf(id)));
  });
  return (id) => Math.max(0, ...tests.map((test) => test(id)));
}
