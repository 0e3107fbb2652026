import type { Mapping } from "../../base/values/value.ts";
import type { DriftStatus } from "../../protocol/drift.ts";

/**
 * The first five are what a proxy says of its device. `away`: the proxy is not connected. `silent`: it is, and does not
 * answer. `unknown`: it has just been asked.
 */
export type DeviceState =
  "connecting" | "up" | "down" | "auth_failed" | "misconfigured" | "away" | "silent" | "unknown";

/** A fact is left out if the master does not have it, or if no rule of the user's could have told them. */
export interface DeviceSummary {
  id: string;
  state?: DeviceState;
  /** Times are ISO 8601, in UTC. */
  since?: string;
  reason?: string;
  os?: string;
  version?: string;
  /** The host that its proxy connects to. */
  address?: string;
  last_refresh?: string;
  /** What its last drift check found. */
  drift?: DriftStatus;
  /** Those that were asked for. */
  grains?: Mapping;
}

export interface DeviceListing {
  /** In natural order. */
  devices: DeviceSummary[];
  /** The grains that these devices have, and that the user may ask for. */
  grain_names: string[];
  /** The fleets' control minions that are not connected. They are not devices. */
  controls_away: string[];
}

export interface DeviceOptions {
  /** Only these. One that is missing from the answer does not exist, or is not the user's. */
  ids?: readonly string[];
  /** Names of grains to add, such as `model` or `location:rack`. */
  grains?: readonly string[];
  signal?: AbortSignal;
}
