// Stored jobs, as the API lists them.
import type { Value } from "../../base/values/value.ts";
import type { Call, JobResult } from "../../protocol/job.ts";

export interface JobFilter {
  /** How many jobs, up to 500. By default 50. */
  limit?: number;
  /** Only jobs older than this job id, such as the `next` of the last page. */
  before?: string;
  /** A part of the function's name, or a glob for all of it. */
  fun?: string;
  user?: string;
  /** Only the jobs that were meant for this id, however they were targeted. */
  minion?: string;
}

/** It is small, however large the job is. */
export interface JobEntry {
  jid: string;
  /** ISO 8601. */
  time: string;
  /** With commas between the functions of a compound command. */
  fun: string;
  /** For reading: masked, and cut short. */
  arguments: string;
  target: string;
  tgt_type: string;
  /** The `tgt` of its metadata: what its sender says that they wrote, before that became a list of ids. */
  written_target?: string;
  written_type?: string;
  user: string;
  /** The name of the scheduled job that it is a run of. */
  schedule?: string;
  dry_run: boolean;
  /** How many minions it was meant for, and how many of those it was not sent to. */
  minions: number;
  not_sent: number;
  /** On the filter's minion, or on the job's only one. */
  outcome?: "succeeded" | "failed" | "no return" | "not sent";
}

export interface JobPage {
  jobs: JobEntry[];
  /** The `before` of the next page, or null if there are no older jobs. A long search ends a page before it is full. */
  next: string | null;
}

/** Each minion that was asked about is in one of the four lists. */
export interface JobProgress {
  job: JobEntry;
  /** Masked, so they must never be run. */
  calls: Call[];
  /** For each call, how its result is laid out as rows, or null if only the result can tell. */
  layouts: Value[];
  returns: (JobResult & { id: string })[];
  not_sent: string[];
  /** They still have time to answer, or say that they are at work. */
  waiting: string[];
  /** They have neither returned nor said that they are at work, so their outcome is unknown. */
  no_return: string[];
}
