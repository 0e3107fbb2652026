// What a master and its minions say to each other about plans.
import { CommandError } from "../base/errors.ts";

export const DEVICE_STATUSES = [
  "unchanged",
  "planned",
  "stale",
  "applied",
  "reverted",
  "failed",
  "not_attempted",
  "unknown",
] as const;
export type PlanDeviceStatus = (typeof DEVICE_STATUSES)[number];

export const PLANNED_FUNCTIONS = [
  "state.apply",
  "state.sls",
  "net.load_config",
  "net.load_template",
  "net.restore",
] as const;

export const GUARDS = ["bgp", "interfaces", "lldp", "login"] as const;
export type GuardName = (typeof GUARDS)[number];

export const DEFAULT_SETTLE_SECONDS = 30;
/** With the time to make the change, this fits the shortest of the devices' timers. */
export const MAX_SETTLE_SECONDS = 1200;

/** What a reviewer sees of one device's change. It is masked. */
export type DeviceReview = {
  /** Names the change itself, which holds secrets and travels by a request of its own. */
  part: string;
  address: string;
  /** A digest of the config that it was planned on. Behind jump hosts, two devices may have one address. */
  baseline: string;
  /** A digest of the diff and commands before they were masked, if that hid anything. No user is shown it. */
  unmasked?: string;
  diff: string;
  commands: string[];
  /** Empty where the device is given its former config, and no commands. */
  undo: string[];
  unverified: string[];
  notes: string[];
  /** Why the change cannot be made under the device's own timer, if it cannot. */
  whyNoTimer?: string;
  /** Those that the device has what it needs for. */
  guards: GuardName[];
};

/** `unread` failed before the change, and so does not count. `skipped` was not compared after it. */
export const GUARD_RESULTS = ["watching", "passed", "lost", "unread", "skipped"] as const;

/** Of a guard or a check. `count` is how many sessions, ports or neighbours it found before the change. */
export type GuardResult = { name: string; result: (typeof GUARD_RESULTS)[number]; count?: number };

export const TURN_STAGES = ["changing", "watching", "confirming", "taking_back"] as const;
export type TurnStage = (typeof TURN_STAGES)[number];

/** What a device's part of a step came to. It is masked. */
export type DeviceReport = {
  status: PlanDeviceStatus;
  comment: string;
  /** Of a stale device: what has changed there, as a diff. */
  changed?: string;
  /** What the guards lost. */
  lost?: string[];
  watched?: GuardResult[];
};

/** A device's turn is the one time that a plan changes it, or takes that back. */
export type TurnStep = "apply" | "revert";

export interface PlanOrders {
  /** For a revert, the change as it was made. */
  part: Uint8Array;
  status: PlanDeviceStatus;
  /** Of a turn that has begun, and whose end the master has not been told. */
  step?: TurnStep;
  guards: GuardName[];
  mayLose: string[];
  settle: number;
  message: string;
}

/** A minion reaches only its own part of a plan. */
export interface PlanRequests {
  /** Gives the name that it is stored under. */
  put(plan: string, part: Uint8Array): Promise<string>;
  get(plan: string): Promise<PlanOrders>;
  /** Refused unless the run that has this token is at work, and the device has not had that turn. `wave` is the job's id. */
  begin(plan: string, token: string, wave: string): Promise<PlanOrders>;
  /** How far a turn has got, for those who watch. Nothing depends on it. */
  stage(plan: string, stage: TurnStage, watched: GuardResult[]): Promise<void>;
  /** Resolves once it is stored. `made` is the change, if any of it is in effect. */
  end(plan: string, step: TurnStep, report: DeviceReport, made?: Uint8Array): Promise<void>;
}

/** For a link whose other end keeps no plans. */
export function withoutPlans(why: string): PlanRequests {
  const refuse = (): Promise<never> => Promise.reject(new CommandError(why));
  return { put: refuse, get: refuse, begin: refuse, stage: refuse, end: refuse };
}
