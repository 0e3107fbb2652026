import { CommandError } from "../base/errors.ts";
import type { Mapping } from "../base/values/value.ts";
import type { MineQuery } from "../protocol/mine.ts";
import type { StartPermit } from "../protocol/job.ts";
import type { FileSource } from "../protocol/file-source.ts";
import type { SharedByRun } from "../network/config/change/engine.ts";
import type { RunChange } from "../network/config/change/transaction.ts";
import type { MinionControl } from "./control.ts";
import type { Functions } from "./functions.ts";

/** Frozen throughout, and swapped whole by a refresh. */
export interface Context {
  readonly pillar: Readonly<Mapping>;
  readonly opts: Readonly<Mapping>;
  readonly grains: Readonly<Mapping>;
}

export interface DeviceQueue {
  /** Waits in the device's queue, then runs `work` with what `init()` returned. */
  use<T>(work: (session: unknown) => T | Promise<T>): Promise<T>;
}

export function refusingDevice(reason: string): DeviceQueue {
  return { use: () => Promise.reject(new CommandError(reason)) };
}

/** The three lifetimes as they stood at one moment. A job keeps the view it began with. */
export interface View {
  readonly context: Context;
  readonly functions: Functions;
  readonly device: DeviceQueue;
}

export interface JobScope {
  /** Gone once the job has ended. */
  view: View | undefined;
  readonly jid?: string;
  readonly user?: string;
  snapshot?: string;
  /** Of a job that the minion started itself, which asks the master for a snapshot when it first needs one. */
  readonly own?: { asking?: Promise<void> };
  /** Gone once the job has first reached the device. */
  permit?: StartPermit;
  retcode?: number;
  /** For the person who sent the job, beside its result. */
  notice?: string;
  /** `required` while a writing function may run only inside a transaction, and none is open. */
  transaction?: OpenTransaction | "required";
  /** While it runs states. */
  stateRun?: SharedByRun;
  /** It only looks, and must not make an operator's state run fail. */
  takesNoStateLock?: boolean;
  /** Why the job was told to end. It starts nothing new, and is `terminated` once it has left the device in order. */
  stopping?: string;
  stop?: AbortController;
  /** How many steps that must not be cut off are at work, and the timer that ends the job after the last. */
  uninterrupted?: number;
  ending?: NodeJS.Timeout;
  /** What its result says of the device, if it is terminated. */
  progress?: string;
  /** Why the job was ended from outside, once it has been. */
  terminated?: string;
  onTerminated?: Set<(reason: string) => void>;
}

/** What a proxy module's `begin_transaction` returns. Exactly one of `commit` and `discard` is called. */
export interface Transaction {
  /** True if the changes go to a system that is not running yet, so that no service can be started in it. */
  readonly offline: boolean;
  /**
   * Makes the changes last. With `activate`, one that is offline is also put into effect.
   * A failure throws, or gives a false `result` with the `changes` that it left.
   */
  commit(options: { activate: boolean }): Promise<{ comment: string; changes: Mapping; result?: boolean }>;
  discard(): Promise<void>;
  /** At the end of a dry run: throws what `commit` would refuse. */
  check?(): Promise<void>;
}

/** What Brine's own transactions have beside that. */
export interface OpenTransaction extends Transaction {
  /** Takes the job's config loads. */
  readonly config?: RunChange;
  /** Calls a state's function. */
  callState?<T extends { result: boolean | null; changes: Mapping }>(
    state: { id: string; fun: string; args: Mapping; fromConfig?: boolean },
    call: () => Promise<T>,
  ): Promise<T>;
  /** Runs a state that would be only a dry run in a real run too. */
  tryState?<T>(run: () => Promise<T>): Promise<T>;
}

/** Whoever runs modules: a minion, or the master while it renders a minion's pillar. */
export interface Runtime {
  readonly id: string;
  readonly view: View;
  readonly files: FileSource;
  readMine(query: MineQuery): Promise<Mapping>;
  /** Absent on the master. */
  readonly minion?: MinionControl;
}
