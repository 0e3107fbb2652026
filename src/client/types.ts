import type { Mapping, Value } from "../base/values/value.ts";
import type { RolloutOptions } from "../protocol/rollout.ts";
import type { TargetType } from "../target/index.ts";

export type { TargetType };

export interface ClientOptions {
  /** Such as `https://master.example.net:8000`. */
  url: string;
  /** From an earlier login. */
  token?: string;
  /** Certificates to trust, in PEM, in place of Node's own. */
  ca?: string | Buffer;
  /** Have the master mask secrets in every answer and event, even those that the user may read. */
  masked?: boolean;
}

export interface LoginOptions {
  username: string;
  password: string;
  eauth?: string;
  /** Seconds. */
  token_expire?: number;
}

export interface LoginSession {
  token: string;
  user: string;
  eauth: string;
  /** Seconds since 1970. */
  start: number;
  expire: number;
  perms: Value[];
}

export interface CurrentSession extends Pick<LoginSession, "user" | "eauth" | "perms"> {
  /** The built-in runners and wheel functions that the user's rules allow. Some also need rules on the devices. */
  runners: string[];
  wheel: string[];
}

export interface EventOptions {
  /** A glob, or several. */
  tag?: string | string[];
  /** The seconds between the master's signs of life, from 1 to 15. The stream breaks when three are missed. */
  heartbeat?: number;
  signal?: AbortSignal;
}

export interface CallOptions {
  /** Text of the form `name=value` is a keyword, as in Salt. Pass text that you do not control in `kwarg`. */
  arg?: Value[];
  kwarg?: Mapping;
  timeout?: number;
  /** Hangs up. A job that was sent runs on; a batch starts no more devices. */
  signal?: AbortSignal;
}

export interface LocalOptions extends CallOptions {
  /** By default `glob`, or `list` if the target is a list. */
  tgt_type?: TargetType;
  delimiter?: string;
  metadata?: Mapping;
  module_executors?: string[];
  executor_opts?: Mapping;
}

export interface BatchOptions extends LocalOptions, Omit<RolloutOptions, "batch" | "subset"> {
  batch: number | `${number}%`;
}

/** `T` is what the caller expects the function to return; it is not checked. */
export type MinionOutcome<T = Value> =
  | { ok: true; value: T; jid: string; notice?: string }
  | {
      ok: false;
      /** What the function returned or threw, or why there was no return. */
      error: Value;
      retcode: number;
      returned: boolean;
      /** Null if no job was made for this minion. */
      jid: string | null;
      notice?: string;
    };

export interface MatchOptions extends Pick<LocalOptions, "tgt_type" | "delimiter" | "signal"> {
  /** What is to be run there. */
  fun?: string;
}

export interface RunnerOutcome<T = Value> {
  value: T;
  /** What `brine-run` would exit with. */
  retcode: number;
  jid: string;
  /** For a person, beside the result. */
  notice?: string;
}

export interface StartedRunner {
  jid: string;
  /** What the tags of its events begin with. */
  tag: string;
}

export interface StartedJob {
  jid: string;
  minions: string[];
  /** Those that it was not sent to. */
  missing: string[];
}

export interface JobSummary {
  Function: string | string[];
  Arguments: Value[];
  Target: string | string[];
  "Target-type": string;
  User: string;
  StartTime: string;
  Metadata?: Mapping;
}

export interface JobDetails extends JobSummary {
  jid: string;
  Minions: string[];
  Result: Record<string, { return: Value; retcode: number; success: boolean }>;
}

export type KeyListing = Record<"minions" | "minions_pre" | "minions_rejected" | "minions_denied", string[]>;
