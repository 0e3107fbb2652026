import type { Value } from "../../../base/values/value.ts";
import type { DriftFindings } from "../../services/drift.ts";
import type { JobServices } from "../../services/jobs/jobs.ts";
import type { DeviceStates } from "../../services/minions/device-states.ts";
import type { Plans } from "../../services/plans/plans.ts";
import type { Rollouts } from "../../workflows/rollout/rollouts.ts";
import type { Runners } from "../../workflows/runners/index.ts";
import type { Access } from "./access.ts";
import type { Lowstate } from "./lowstate.ts";

export type ApiServices = JobServices & {
  deviceStates: DeviceStates;
  findings: DriftFindings;
  plans: Plans;
  rollouts: Rollouts;
  runners: Runners;
};

/** What the commands of one request are run with. */
export interface RequestContext {
  master: ApiServices;
  access: Access;
  /** The caller wants no secret, not even one that they may read. */
  masked: boolean;
  /** Aborted when the caller hangs up. */
  gone: AbortSignal;
  /** Aborted when the master stops. */
  stopping: AbortSignal;
  /** Gives what to put in the response in place of a value that may be large. */
  keep(value: Value): Value;
}

/** Gives the items that it adds to the response's `return`. */
export type PreparedCommand = () => Promise<Value[]>;

/** One of salt-api's clients, such as `local`. It checks a command and the right to it, and runs nothing yet. */
export type ClientHandler = (context: RequestContext, command: Lowstate) => PreparedCommand;
