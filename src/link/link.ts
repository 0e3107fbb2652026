import type { Mapping, Value } from "../data/value.ts";
import type { DeskAnswer, DeskRequest } from "../logins/desk.ts";
import type { FileSource } from "../render/source.ts";

/** One function to run. From the command line, `typed` holds the words as they were typed and the minion reads them. */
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
}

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

export interface MasterAddress {
  host: string;
  port: number;
}

export interface JobReturn extends JobResult {
  jid: string;
  /** The return as the minion masks it, if that differs: it may know secrets that the master does not. */
  masked?: Value;
  /** The job that it answers. Salt wants that repeated. */
  about?: Pick<Job, "calls" | "metadata">;
  /** For a job that the minion started itself, and the master has no record of. */
  own?: Pick<Job, "calls" | "schedule" | "metadata">;
}

export interface MineEntry {
  name: string;
  data: Value;
  /** From `mine_functions`, and not from `mine.send`. */
  configured?: boolean;
  allow_tgt?: string | string[];
  allow_tgt_type?: string;
}

export interface MineUpdate {
  set?: MineEntry[];
  remove?: string[];
  clear?: boolean;
  /** All of `mine_functions` as it now stands. Entries that have left it are removed. */
  configured?: Omit<MineEntry, "data">[];
}

export interface MineQuery {
  tgt: string | string[];
  tgt_type: string;
  names: string[];
}

export interface BackupRequest {
  /** Whole lines, each ended by a newline. */
  text: string;
  /** How to show each line that holds a secret, by its index. */
  masked: [line: number, shown: string][];
  /** Equal for two readings of an unchanged config. */
  fingerprint: string;
  /** Stores it even if it looks cut off beside the version before. */
  force?: boolean;
  /** Stores nothing. */
  preview?: boolean;
}

export interface BackupOutcome {
  version: number;
  changed: boolean;
  lines: number;
}

export interface CompiledPillar {
  pillar: Mapping;
  /** What in it is out of date, such as an inventory that could not be read: a sentence each. */
  stale?: string[];
  /** Names this pillar in `report`. */
  revision: string;
  /** What was decrypted or read by reference, and so is secret under any key. */
  secrets?: string[];
  /** Settings for state runs that the master lays over the proxy's own. */
  stateOpts?: Mapping;
}

/** One minion's line to its master. While it is not signed in, every request fails with `LinkDownError`. */
export interface MasterSession {
  /** Why requests would fail at present, or nothing. */
  readonly obstacle: string | undefined;
  readonly files: FileSource;
  /** `preview` is for one job's use: the minion will not put it into effect. */
  pillar(request: { grains: Mapping; pillarenv?: string; preview?: boolean }): Promise<CompiledPillar>;
  /** Tells the master which grains and pillar are in effect, so that targeting agrees with them. */
  report(facts: { grains: Mapping; revision?: string; pillarenv?: string }): Promise<void>;
  /** Resolves once the master has stored it. */
  returnJob(result: JobReturn): Promise<void>;
  fireEvent(tag: string, data: Value): Promise<void>;
  updateMine(update: MineUpdate): Promise<void>;
  /** By name, then by minion. */
  readMine(query: MineQuery): Promise<Mapping>;
  /** Resolves once the master has stored it. A minion cannot read backups, not even its own. */
  saveBackup(backup: BackupRequest): Promise<BackupOutcome>;
  /** Absent where the master keeps no count of refused credentials. */
  askDesk?(request: DeskRequest): Promise<DeskAnswer>;
  leave(): void;
}

export interface SessionListener {
  /** Called at the first sign-in and after every absence. */
  signedIn(): void;
  /** Only jobs that target this minion, each at most once. */
  job(job: Job): void;
}

/** A process's connection to its master, shared by all its minions. It keeps reconnecting until closed. */
export interface Link {
  join(id: string, listener: SessionListener): MasterSession;
  close(): Promise<void>;
}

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
