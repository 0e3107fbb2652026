import type { SourceSettings } from "../../config/ext-pillar.ts";
import { CommandError, messageOf } from "../../data/errors.ts";
import { own } from "../../data/value.ts";
import type { Mapping } from "../../data/value.ts";
import { sha256 } from "../../support/files.ts";
import { log } from "../../support/log.ts";
import { Queue } from "../../support/queue.ts";
import { within } from "../../support/time.ts";
import { unscoped } from "../../support/unscoped.ts";
import { Archive } from "./archive.ts";
import type { ArchiveTable } from "./archive.ts";
import { doubt, lost } from "./changes.ts";
import { FileReader } from "./file.ts";
import { select } from "./fleets.ts";
import { NetboxReader } from "./netbox.ts";
import type { Raw, Reader, Reading } from "./reader.ts";

/** How long a pillar waits for a reading, before it makes do with the last good one. */
const WAIT_SECONDS = 20;
/** A disk can fail to give a file that has not changed. */
const RETRY_MS = 60_000;

/** One inventory: its last good reading, and how the latest attempt went. */
export class Source {
  readonly reader: Reader;
  reading?: Reading;
  /** When the reading was last found to be right, and when that was last tried. */
  readAt?: string;
  triedAt = 0;
  problem?: string;
  /** The problem is a reading that `inventory.accept` would take. */
  isHeld = false;
  readonly loaded: Promise<void>;
  private readonly archive?: Archive;
  private readonly reads = new Queue();
  private readonly stopped = new AbortController();
  private readonly selected = new WeakMap<Reading, Map<string, string[] | CommandError>>();
  digest?: string;
  private stamp?: string;
  /** A read that has not begun, which all who ask meanwhile share. */
  private next?: Promise<void>;
  /** A read that pillars wait for. It resolves to whether it finished in time. */
  private awaited?: Promise<boolean>;

  constructor(
    readonly settings: SourceSettings,
    table: ArchiveTable | undefined,
    private readonly onRead: () => void,
  ) {
    this.reader = settings.kind === "netbox" ? new NetboxReader(settings) : new FileReader(settings);
    this.archive = table && new Archive(table, settings.name);
    this.loaded = this.reads.run(() => this.load());
  }

  stop(): Promise<void> {
    this.stopped.abort();
    return this.reads.drained();
  }

  /** Reads it if its interval has passed, and it may have changed. */
  poll(): void {
    const seconds = this.settings.refresh_interval;
    if (seconds === 0 || this.reads.length > 0 || Date.now() - this.triedAt < seconds * 1000) return;
    const mayHaveHealed = this.problem !== undefined && Date.now() - this.triedAt > RETRY_MS;
    if (!this.reader.stamp || this.reader.stamp() !== this.stamp || mayHaveHealed) void this.read();
  }

  /** The pillars that are compiled from now on get a reading that began after now. */
  expire(): void {
    if (!this.reader.stamp) this.demand();
  }

  /** Brings it as up to date as a pillar needs. Gives a sentence if it is not, and fails if there is no reading at all. */
  async ready(): Promise<string | undefined> {
    await this.loaded;
    const isDue = this.reader.stamp ? this.reader.stamp() !== this.stamp : this.triedAt === 0;
    if (isDue && (this.reader.stamp || !this.awaited)) this.demand();
    const isInTime = (await this.awaited) ?? true;
    const problem = isInTime ? this.problem : `${this.settings.name} is still being read`;
    if (!this.reading) throw new CommandError(`the inventory has never been read: ${problem}`);
    return problem && `The last good inventory, of ${this.readAt}, stays in use: ${problem}`;
  }

  /** Never fails: what went wrong is in `problem`. With `accept`, a reading is taken however much it removes. */
  read(accept = false): Promise<void> {
    if (accept) return this.reads.run(() => this.attempt(true));
    return (this.next ??= unscoped(() =>
      this.reads.run(() => {
        this.next = undefined;
        return this.attempt(false);
      }),
    ));
  }

  /** The devices that `control` serves, if it is one of this inventory's fleets. */
  fleet(control: string, reading = this.reading): string[] | CommandError | undefined {
    const selection = own(this.settings.fleets, control) as Mapping | undefined;
    if (!selection || !reading) return undefined;
    const known = this.selected.get(reading) ?? new Map<string, string[] | CommandError>();
    this.selected.set(reading, known);
    try {
      if (!known.has(control)) {
        const ids = select([...reading.devices.values()], selection, this.reader);
        known.set(
          control,
          ids.filter((id) => id !== control),
        );
      }
    } catch (error) {
      known.set(
        control,
        new CommandError(`in the fleet '${control}' of ${this.settings.name}: ${messageOf(error)}`),
      );
    }
    return known.get(control);
  }

  private demand(): void {
    const read = this.read();
    const awaited = (this.awaited = within(WAIT_SECONDS, "it", read).then(
      () => true,
      () => false,
    ));
    void read.then(() => this.awaited === awaited && (this.awaited = undefined));
  }

  private async load(): Promise<void> {
    try {
      const stored = await this.archive?.load();
      if (!stored) return;
      this.reading = await this.reader.parse(stored.raw);
      [this.digest, this.readAt] = [digestOf(stored.raw), stored.since];
    } catch (error) {
      log.warning(`The stored copy of the inventory ${this.settings.name} is of no use: ${messageOf(error)}`);
    }
  }

  private async attempt(accept: boolean): Promise<void> {
    const [before, stamp] = [this.problem, this.reader.stamp?.()];
    try {
      const reason = await this.take(accept);
      const advice = "If that is right, run: brine-run inventory.accept";
      [this.problem, this.isHeld] = [
        reason && `${this.settings.name}: ${reason}. ${advice}`,
        reason !== undefined,
      ];
    } catch (error) {
      [this.problem, this.isHeld] = [messageOf(error), false];
    }
    [this.stamp, this.triedAt] = [stamp, Date.now()];
    if (this.stopped.signal.aborted) return;
    if (this.problem && this.problem !== before)
      log.error(
        `${this.reading ? "The last good inventory stays in use" : "There is no inventory"}: ${this.problem}`,
      );
    else if (before && !this.problem) log.info(`The inventory ${this.settings.name} is up to date again.`);
    this.onRead();
  }

  /** Gives the reason, if the reading is held back. */
  private async take(accept: boolean, isSecondLook = false): Promise<string | undefined> {
    const [now, raw] = [new Date().toISOString(), await this.reader.fetch(this.stopped.signal)];
    const digest = digestOf(raw);
    if (digest !== this.digest) {
      const reading = await this.reader.parse(raw);
      const reason = accept ? undefined : doubt(this.reading, reading, this.settings.max_removed_percent);
      if (reason) return reason;
      // A record can slip between two pages, when one is deleted and another added while they are read.
      if (!this.reader.stamp && !isSecondLook && lost(this.reading, reading).length > 0)
        return this.take(accept, true);
      this.stopped.signal.throwIfAborted();
      await this.archive
        ?.save(raw, now)
        .catch((error: unknown) =>
          log.error(`The inventory ${this.settings.name} was not stored: ${messageOf(error)}`),
        );
      [this.reading, this.digest] = [reading, digest];
    }
    this.readAt = now;
    return undefined;
  }
}

function digestOf(raw: Raw): string {
  return sha256(JSON.stringify(Object.entries(raw).map(([name, texts]) => [name, texts.map(sha256)])));
}
