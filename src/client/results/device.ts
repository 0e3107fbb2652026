// One device: what the master knows of it, and readings taken from it.
import type { Mapping, Value } from "../../base/values/value.ts";

/** A part is left out if no rule of the user's could have told them. Times are ISO 8601, in UTC. */
export interface DeviceDetails {
  id: string;
  /** Oldest first. Besides the connection's states there are `away` and `back`, for the proxy's own link. */
  history?: { time: string; state: string; reason: string }[];
  /** As its proxy last reported them, masked. */
  grains?: Mapping;
  /** Whether the user may run `saltutil.refresh_pillar` on it. */
  may_refresh: boolean;
}

export interface DevicePillar {
  /** Masked. Null if the minion has none. */
  pillar: Mapping | null;
  refreshed: string | null;
  /** It was compiled without grains that it needs, and serves only to log in. */
  provisional: boolean;
}

/** What `pillar.diff details=True` gives for each minion. */
export interface PillarPreview {
  changes: Mapping;
  /** Fingerprints, which are equal if the pillars are, secrets included. They tell nothing else. */
  in_effect: string;
  fresh?: string;
  /** Why a refresh would fail. */
  error?: string;
  /** Set if the minion would close its session, and log in elsewhere. */
  endpoint?: { old: Value; new: Value };
}

/** `waiting`: it is still under way, and asking again waits for the same one. */
export type DeviceReading<T = Value> =
  | {
      status: "read";
      /** When it reached the master, in milliseconds since 1970. */
      time: number;
      value: T;
      /** For neighbours: the user's devices among them, by the names that they advertise. */
      devices?: Record<string, string>;
    }
  | { status: "waiting" | "unsupported" | "failed"; reason: string };

/** What `schedule.explain` gives with no name. */
export interface ScheduleExplanation {
  /** The settings that apply to all jobs. */
  shared: Mapping;
  jobs: Record<string, ExplainedJob>;
}

export interface ExplainedJob {
  defined_in: string;
  settings: Record<string, { value: Value; layer: string | null }>;
  shadowed: { layer: string; setting: string; value: Value }[];
  saved?: boolean;
  problem?: string;
  running?: number;
  next_run_utc?: string;
  last_run?: { jid: string; success: boolean } | null;
  last_skipped?: { at: string; reason: string } | null;
}
