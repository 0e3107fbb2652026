// The records in which a minion keeps its config changes.
import { CommandError } from "../../../base/errors.ts";
import { sha256 } from "../../../base/files.ts";
import { maskSecrets } from "../../../base/secrets/masker.ts";
import type { Call } from "../../../protocol/job.ts";
import type { DeviceReport, TurnStep } from "../../../protocol/plan.ts";
import type { Rights } from "../../../protocol/rights.ts";
import type { GuardReadings } from "../../guards.ts";
import type { Lessons } from "../applier.ts";
import type { Change } from "./change.ts";
import { masked } from "./result.ts";

export interface ChangeRecord<T> {
  read(): Promise<T | undefined>;
  write(value: T): Promise<void>;
  remove(): Promise<void>;
  /** Whether a file of this record was ever set aside because it could not be read. */
  wasDamaged(): Promise<boolean>;
}

export type ChangeRecords = <T extends object>(name: string) => ChangeRecord<T>;

/** What is not finished on one device. While all is, there is no such record. */
export interface Unfinished {
  /** Written before each of its stages begins. */
  current?: Change;
  /** The process that is at work on it. With none, or one that has ended, it was cut off. */
  worker?: string;
  /** While there is one, the config is not saved. Oldest first. */
  halfMade: Change[];
  /** The record was damaged, so there may be a half-made change that is no longer known. */
  isLost?: boolean;
  /** A commit that the device reverts unless it is confirmed. */
  pending?: {
    id: string;
    revertAt: number;
    save: boolean;
    /** If it is a rollback, which the history does not keep whole. */
    rollback?: Change;
    /** Written before the device is told. */
    isConfirming?: boolean;
  };
  /** A whole change waits for its save. With `failure` that was tried, and the next push tries again. */
  unsaved?: { failure?: string };
  turn?: PlanTurn;
}

/** A plan's work on the device, from before its first line until the master has stored how it ended. */
export interface PlanTurn {
  plan: string;
  step: TurnStep;
  changeId: string;
  /** The change's own, which the history does not keep. */
  save?: boolean;
  answers?: Change["options"]["answers"];
  /** By when the device's timer has run out. */
  deadline?: number;
  watch?: PlanWatch;
  /** The change is being taken back. `report` holds if that works. */
  back?: { change: Change; allowLockout: boolean; report: DeviceReport };
  /** From here on the device is free. */
  ending?: TurnEnding;
}

export interface TurnEnding {
  report: DeviceReport;
  /** The change, if any of it is in effect. */
  made?: Change;
}

export interface PlanWatch {
  before: GuardReadings;
  mayLose: string[];
  settle: number;
  checks: PlanChecks;
}

export interface PlanChecks {
  calls: { name: string; call: Call }[];
  /** Of the plan's author, if they are limited. */
  rights?: Rights;
}

export type ChangeSummary = Pick<
  Change,
  | "id"
  | "status"
  | "time"
  | "options"
  | "diff"
  | "commands"
  | "unverified"
  | "problem"
  | "revertAt"
  | "leftDigest"
>;

export interface ChangeHistory {
  /** The last that was sent to the device, whatever became of it. */
  last?: ChangeSummary;
  /** The last that left something to take back. */
  undoable?: Change;
  /** The parts of the device, such as daemons, that the last save had. */
  parts?: string[];
}

const VERSION = 2;

function versioned<T extends object>(records: ChangeRecords, name: string): ChangeRecord<T> {
  const record = records<T & { version?: number }>(name);
  return {
    ...record,
    async read() {
      const found = await record.read();
      if ((found?.version ?? VERSION) <= VERSION) return found;
      throw new CommandError(`the proxy's record ${name} comes from a later Brine. Nothing was changed.`);
    },
    write: (value) => record.write({ ...value, version: VERSION }),
  };
}

const ofDevice =
  <T extends object>(kind: string) =>
  (records: ChangeRecords, address: string): ChangeRecord<T> =>
    versioned(records, `config-${kind}-${sha256(address.toLowerCase()).slice(0, 16)}`);

export const journalRecord = ofDevice<Unfinished>("journal");
export const historyRecord = ofDevice<ChangeHistory>("history");
export const lessonsRecord = ofDevice<Lessons>("lessons");

/** A minion has one staged change, whichever device pillar names. */
export const stagedRecord = (records: ChangeRecords): ChangeRecord<{ change?: Change; isLost?: boolean }> =>
  versioned(records, "config");

export interface ScheduledChange {
  /** In seconds since 1970. */
  at: number;
  change: Change;
  /** Its time came. It is never tried again. */
  isBegun?: boolean;
  /** Who scheduled it. */
  user?: string;
}

export function scheduledRecord(records: ChangeRecords, id: string): ChangeRecord<ScheduledChange> {
  if (!/^\d{20}$/.test(id))
    throw new CommandError("a commit id is the 20 digits that the load returned as commit_id");
  return versioned(records, `config-commit-${id}`);
}

/** It is only shown, so it is masked now: after a restart, a secret that a job brought is no longer known. */
export function summaryOf(change: Change): ChangeSummary {
  const { id, status, time, options, diff, commands, unverified, problem, revertAt, leftDigest } = change;
  return {
    ...{ id, status, time, revertAt, leftDigest },
    options: { save: options.save, message: options.message && maskSecrets(options.message) },
    diff: masked(diff.split("\n")).join("\n"),
    commands: masked(commands),
    unverified: masked(unverified),
    problem: problem && maskSecrets(problem),
  };
}

/** An undo needs only what the device printed. What was typed may hold a password in clear. */
export function forUndo(change: Change): Change {
  if (change.status === "pending") return change;
  const { address, options, baseline, own, diff } = change;
  const kept = { version: 1 as const, address, baseline, own, diff, options: { save: options.save } };
  return { ...summaryOf(change), ...kept, loads: [], notes: [] };
}
