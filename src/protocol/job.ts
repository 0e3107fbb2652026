import type { Mapping, Value } from "../base/values/value.ts";
import type { Rights } from "./rights.ts";

/** One function to run. From the command line, `typed` holds the words as they were typed and the minion reads them. */
/** The users of the jobs that no person has sent. */
export const UNATTENDED = { schedule: "schedule", reactor: "Reactor", inventory: "inventory" };

export interface Call {
  fun: string;
  typed?: string[];
  /** Keywords among `typed` that are to stay text. */
  noParse?: string[];
  arg?: Value[];
  kwarg?: Mapping;
}

/** Left out, the minion's pillar or config decides. */
export interface ExecutorChoice {
  module_executors?: string[];
  executor_opts?: Mapping;
}

export interface Job extends ExecutorChoice {
  jid: string;
  /** With more than one, the return maps each function's name to its result. */
  calls: Call[];
  tgt: string | string[];
  tgt_type: string;
  user: string;
  metadata?: Mapping;
  /** The name of the scheduled job that this is a run of. */
  schedule?: string;
  /**
   * Set if a limited user asked for it. With `held`, the job itself only reports a refusal, and a proxy that
   * enforces rights runs that one in its place.
   */
  rights?: Rights & { held?: Job };
  /** The target, if grains or pillar decided it. They may change before the job starts, so the minion asks again. */
  condition?: Condition;
  /** Names the version of the master's files that it is held to: the commits of git, and a rollout's copy of the roots. */
  snapshot?: string;
}

/** By a git remote's URL, and then by branch or tag. */
export type GitCommits = Record<string, Record<string, string>>;

export type Condition = {
  tgt: string | string[];
  tgt_type: string;
  delimiter?: string;
  nodegroups?: Mapping;
};

export interface JobResult {
  return: Value;
  retcode: number;
  /** False when the function could not be called, or threw. */
  success: boolean;
  /** The outputter that suits the result. */
  out?: string;
  /** For a person, beside the result: that a reboot is pending, for one. */
  notice?: string;
}

export interface JobReturn extends JobResult {
  jid: string;
  /** The return as the minion masks it, if that differs: it may know secrets that the master does not. */
  masked?: Value;
  /** The job that it answers. Salt wants that repeated. */
  about?: Pick<Job, "calls" | "metadata">;
  /** For a job that the minion started itself, and the master has no record of. */
  own?: Pick<Job, "calls" | "schedule" | "metadata" | "snapshot">;
}

/** Asks whether a job may still start, since the master may have given up on it. It rejects with the reason if not. */
export type StartPermit = () => Promise<void> | undefined;

/** How a job's record shows a call's arguments. */
export function argumentsOf(call: Call): Value[] {
  const kwarg = call.kwarg && Object.keys(call.kwarg).length > 0 ? [{ ...call.kwarg, __kwarg__: true }] : [];
  return [...(call.typed ?? []), ...(call.arg ?? []), ...kwarg];
}

/** A job's `fun` and `arg` as Salt shows them: parallel lists for a compound command. */
export function describeCalls(calls: readonly Call[]): { fun: Value; arg: Value } {
  const [only] = calls;
  if (only && calls.length === 1) return { fun: only.fun, arg: argumentsOf(only) };
  return { fun: calls.map((call) => call.fun), arg: calls.map(argumentsOf) };
}

/** The job that a proxy which enforces rights runs. */
export function released(job: Job): Job {
  if (!job.rights?.held) return job;
  const { held, ...rights } = job.rights;
  return { ...held, rights };
}
