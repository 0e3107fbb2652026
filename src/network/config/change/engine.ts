// What every step of a change works with.
import type { Mapping } from "../../../base/values/value.ts";
import { need } from "../../device.ts";
import type { Device } from "../../device.ts";
import type { Applier } from "../applier.ts";
import { ChangeJournal } from "./journal.ts";
import { migrateRecords } from "./migrate.ts";
import type { ChangeObserver } from "./observer.ts";
import type { ChangeRecords } from "./records.ts";

/** What the changes of an ordinary state run share. */
export interface SharedByRun {
  /** The last snapshot, with the session that gave it and that session's activity since. */
  reading?: { text: string; time: number; session: object; activity: number };
  /** The last applier, with the session and the platform that it was made for. */
  made?: { applier: Applier; session: object; platform: Device["platform"] };
  /** No record of an earlier release is left. */
  isMigrated?: boolean;
  /** The address of the device that the run saves at its end. */
  unsaved?: string;
}

/** What the engine is handed by whoever runs it. */
export interface ChangeHost {
  readonly records: ChangeRecords;
  readonly isDryRun: boolean;
  readonly run?: SharedByRun;
  readonly user?: string;
  readonly jid?: string;
  /** The plan whose turn this is. */
  readonly plan?: string;
  now(): number;
  /** Runs what must not be cut off. A job that is ended meanwhile aborts `stop`, and waits for it. */
  uninterrupted<T>(work: (stop: AbortSignal) => Promise<T>): Promise<T>;
  /** What the job's result says if it is cut off all the same. */
  noteProgress(text: string): void;
  /** Tells the operators what no job's result will. */
  announce(data: Mapping): void;
}

/** A snapshot that is older may lack an operator's change. */
const FRESH_MS = 5000;

/** A run keeps its applier, and with it the configs that that has parsed. */
async function applierOf(device: Device, run: SharedByRun = {}): Promise<Applier> {
  const { cli: session, platform } = device;
  const { made } = run;
  if (made && made.session === session && made.platform === platform) return made.applier;
  const applier = await need(device, "config", "this")();
  run.made = session && { applier, session, platform };
  return applier;
}

/** It is valid only while the device's queue is held. */
export class ChangeEngine {
  #reading: { text: string; time: number } | undefined;

  private constructor(
    readonly device: Device,
    readonly applier: Applier,
    readonly journal: ChangeJournal,
    readonly host: ChangeHost,
    readonly observer?: ChangeObserver,
  ) {}

  static async use<T>(
    device: Device,
    host: ChangeHost,
    work: (engine: ChangeEngine) => Promise<T>,
    observer?: ChangeObserver,
  ): Promise<T> {
    const applier = await applierOf(device, host.run);
    const { run = {} } = host;
    if (!run.isMigrated) await migrateRecords(host.records, host.now());
    run.isMigrated = true;
    const journal = await ChangeJournal.open(host.records, device.address, host.isDryRun);
    const engine = new ChangeEngine(device, applier, journal, host, observer);
    const session = device.cli ?? device.netconf;
    const shared = run.reading;
    run.reading = undefined;
    if (session && shared?.session === session && shared.activity === session.activity)
      engine.#reading = host.now() - shared.time < FRESH_MS ? shared : undefined;
    const result = await work(engine).finally(() => journal.release());
    if (session && engine.#reading) run.reading = { ...engine.#reading, session, activity: session.activity };
    return result;
  }

  /** The running config, if it has just been read. */
  get reading(): string | undefined {
    return this.#reading?.text;
  }

  set reading(text: string | undefined) {
    this.#reading = text === undefined ? undefined : { text, time: this.host.now() };
  }

  async snapshot(): Promise<string> {
    return (this.reading ??= await this.applier.snapshot());
  }
}
