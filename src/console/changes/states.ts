// The words and tones for where a plan, a device and a guard stand.
import type { DeviceProgress, GuardResult, PlanProgress, PlanStatus } from "../../client/results/plans.ts";
import type { Tone } from "../ui/status.tsx";

export type ChangeLook = readonly [label: string, tone: Tone];

export const PLAN_LOOKS: Record<PlanStatus, ChangeLook> = {
  planned: ["Planned", "info"],
  stale: ["Stale", "warn"],
  interrupted: ["Interrupted", "warn"],
  creating: ["Creating", "busy"],
  refreshing: ["Refreshing", "busy"],
  applying: ["Applying", "busy"],
  reverting: ["Reverting", "busy"],
  applied: ["Applied", "good"],
  failed: ["Failed", "bad"],
  reverted: ["Reverted", "neutral"],
  rejected: ["Rejected", "neutral"],
  unchanged: ["No change", "neutral"],
};

export function planLook(status: PlanStatus, given: number, needed: number): ChangeLook {
  if (status !== "planned") return PLAN_LOOKS[status];
  return given < needed ? ["Needs approval", "warn"] : ["Ready to apply", "info"];
}

/** In the order of the summary. */
export const DEVICE_LOOKS = {
  applied: ["Applied", "good"],
  failed: ["Failed", "bad"],
  unknown: ["Unknown", "bad"],
  taken_back: ["Taken back after a loss", "bad"],
  reverted: ["Reverted", "warn"],
  stale: ["Stale", "warn"],
  not_attempted: ["Not attempted", "neutral"],
  taking_back: ["Taking back", "busy"],
  confirming: ["Confirming", "busy"],
  watching: ["Settling", "busy"],
  changing: ["Changing", "busy"],
  planned: ["Waiting", "neutral"],
  unchanged: ["Unchanged", "neutral"],
} as const satisfies Record<string, ChangeLook>;

export function stateOf({ status, stage, lost }: DeviceProgress): keyof typeof DEVICE_LOOKS {
  return stage ?? (status === "reverted" && lost ? "taken_back" : status);
}

export const GUARD_LOOKS: Record<GuardResult["result"], ChangeLook> = {
  watching: ["Watching", "busy"],
  passed: ["Passed", "good"],
  lost: ["Lost", "bad"],
  unread: ["Unreadable", "warn"],
  skipped: ["Not checked", "neutral"],
};

export const GUARD_NAMES: Record<string, string> = {
  bgp: "BGP sessions",
  interfaces: "Interfaces",
  lldp: "LLDP neighbours",
  login: "Fresh login",
};

/** A loss counts even from a proxy that told no other result. */
export function guardOf({ watched, lost }: DeviceProgress, name: string): GuardResult | undefined {
  const told = watched?.find((each) => each.name === name);
  const isLost = lost?.some((loss) => loss === name || (name in GUARD_NAMES && loss.startsWith(`${name}:`)));
  return isLost ? { ...told, name, result: "lost" } : told;
}

export const hasBegun = ({ settings, status }: PlanProgress): boolean =>
  settings !== null || status === "applying";
