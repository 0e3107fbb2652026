import { entries, mapping } from "../../../base/values/value.ts";
import type { Mapping, Value, Scalar } from "../../../base/values/value.ts";
import type { LimitedUser } from "../../../runtime/limited-user.ts";
import type { Caller, Room } from "../../../protocol/rpc/peer.ts";
import type { JobRequest } from "../../services/jobs/jobs.ts";
import type { Call, JobResult } from "../../../protocol/job.ts";
import type { RunProgress } from "../../../protocol/progress.ts";
import type { TargetRequest } from "../../services/minions/targeting.ts";
import type { Cause } from "../../store/job-store.ts";
import { TARGET_TYPES } from "../../../target/index.ts";
import { gather, inParts } from "../../store/large-results.ts";

/** Some entries of the mapping at `path` in a result. They come before those that the result itself has there. */
export interface ResultPart {
  path: string[];
  entries: Mapping;
  out?: string;
}

/** One run of a runner function. `emit` prints text at once, ahead of the result. */
export interface Run extends Caller {
  readonly user: string;
  /** As it was given, for a runner that passes its arguments on unread. */
  readonly call: Call;
  /** Set if that user's rights are limited. */
  readonly limits?: {
    user: LimitedUser;
    isLimitedOnMinions: boolean;
    /** Throws if the target would show them pillar. */
    checkTarget(target: TargetRequest): void;
    restrict(request: JobRequest): JobRequest;
  };
  /** The caller gets the result as the run's event has it, with secrets masked. */
  readonly masked?: boolean;
  /** Seconds to wait for minions. */
  readonly timeout: number;
  /** Set when a reaction runs it. */
  readonly cause?: Cause;
  /** Takes a line on how long work is going, if somebody is watching. */
  readonly onStatus?: (status: string) => void;
  /** How many orchestrations it runs inside. */
  readonly nesting?: number;
  /** Told the id that its events will have. */
  readonly onStart?: (jid: string) => void;
  /** Takes a large result bit by bit. When there is room for more, it gives what stays in the result in their place. */
  sendPart?: (part: ResultPart) => Promise<Mapping>;
  /** Set if whoever reads what is emitted may fall behind. */
  readonly room?: Room;
  /** Runs another runner as a step of this one, for the same user. */
  callNested(call: Call): Promise<JobResult>;
  retcode: number;
  outputter?: string;
  /** For the operator, beside the result. */
  notice?: string;
  /** Keeps the result out of the event that ends the run. */
  confidential?: boolean;
  /** What that event has in its place, for a caller who did not wait. */
  summary?: Mapping;
}

export interface RunResult extends JobResult {
  /** It was refused for lack of a rule. */
  denied?: boolean;
  /** As the run's last event has them. */
  args?: Value[];
}

/** The parameters of a runner that takes a target. */
export const TARGET = {
  tgt: { type: "text", default: "*" },
  tgt_type: { type: "text", default: "glob", choices: TARGET_TYPES },
} as const;

export type RunnerFunctions = Record<string, (...args: unknown[]) => Promise<Value | object | undefined>>;

/** A built-in runner module: its functions for one run. `Needs` are the services that it uses. */
export type Runner<Needs> = (run: Run, services: Needs) => RunnerFunctions;

/** Passes a job's progress on to `take`, and tells whoever watches the run how far the job has come. */
export function counting(
  { onStatus }: Run,
  doing: string,
  take: (progress: RunProgress) => void,
): (progress: RunProgress) => void {
  let [done, all] = [0, 0];
  return (progress) => {
    take(progress);
    if ("minions" in progress) all = progress.minions.length;
    if ("id" in progress) done++;
    onStatus?.(`${doing}: ${done} of ${Math.max(all, done)} done`);
  };
}

/**
 * The mapping of `pairs`, which lies at `path` in a runner's result. A large one goes ahead in parts if the caller
 * takes them, and then this is what is left of it.
 */
export async function streamed(
  run: Run,
  pairs: AsyncIterable<[string, Value]>,
  path: string[] = [],
): Promise<Mapping> {
  if (!run.sendPart) return mapping(await gather(pairs));
  const parts = inParts(pairs);
  const left: [Scalar, Value][][] = [];
  for (;;) {
    const { value, done } = await parts.next();
    if (done) return mapping([...left.flat(), ...value]);
    // The event that ends the run would pass what is left off as the whole.
    run.confidential = true;
    left.push(entries(await run.sendPart({ path, entries: mapping(value), out: run.outputter })));
    run.gone.throwIfAborted();
  }
}
