// Ending a job from outside. Its code cannot be stopped, so it is left behind, and refused all that it asks for.
import { CommandError } from "../base/errors.ts";
import { after } from "../base/time.ts";
import type { JobScope } from "./runtime.ts";
import { scopeIfAny } from "./scope.ts";
import { explain } from "./trace.ts";

/** For a job that has left the device in order, to come back with its own result. */
const RESULT_SECONDS = 2;

/** A job that is changing config first stops, and undoes or saves that. Told a second time, it ends at once. */
export function terminate(job: JobScope, reason: string): void {
  if (job.stopping !== undefined) return end(job);
  job.stopping = reason;
  const isChanging = Boolean(job.uninterrupted) || job.stateRun?.unsaved !== undefined;
  if (isChanging) endUnlessBusy(job);
  else end(job);
  job.stop?.abort(refusal(reason));
}

function end(job: JobScope): void {
  if (job.terminated !== undefined) return;
  const reason = (job.terminated = job.stopping!);
  for (const listener of job.onTerminated ?? []) listener(reason);
}

function endUnlessBusy(job: JobScope): void {
  clearTimeout(job.ending);
  if (job.stopping !== undefined && !job.uninterrupted) job.ending = after(RESULT_SECONDS, () => end(job));
}

/** Aborts when the current job is told to end, which may be before it is terminated. */
export function stopSignal(): AbortSignal {
  const job = scopeIfAny()?.job;
  if (job?.stopping !== undefined) return AbortSignal.abort(refusal(job.stopping));
  return (job ? (job.stop ??= new AbortController()) : new AbortController()).signal;
}

/** Runs what must not be cut off. If the job is told to end meanwhile, `stop` aborts, and the job waits for it. */
export async function uninterrupted<T>(work: (stop: AbortSignal) => Promise<T>): Promise<T> {
  const job = scopeIfAny()?.job;
  if (!job) return work(stopSignal());
  job.uninterrupted = (job.uninterrupted ?? 0) + 1;
  endUnlessBusy(job);
  try {
    return await work(stopSignal());
  } finally {
    job.uninterrupted--;
    endUnlessBusy(job);
  }
}

/**
 * Fails whatever started the callback that is running: its job if that is still at work, or else the session whose
 * `init()` it came from. `what` says how it went uncaught.
 */
export function failOwnerOf(what: string, error: unknown): void {
  const scope = scopeIfAny();
  const reason = `${what}: ${explain(error)}`;
  const job = scope?.job;
  if (job?.view && (job.jid !== undefined || job.onTerminated?.size)) terminate(job, reason);
  else scope?.sessionFault?.(reason);
}

export function checkNotTerminated(job = scopeIfAny()?.job): void {
  const reason = scopeIfAny()?.isFinishing ? job?.terminated : job?.stopping;
  if (reason !== undefined) throw refusal(reason);
}

/** Runs `work`. If the job is terminated meanwhile, calls `cleanUp` and fails without waiting for it. */
export function unlessTerminated<T>(
  work: () => Promise<T>,
  cleanUp?: () => void,
  job = scopeIfAny()?.job,
): Promise<T> {
  return new Promise<T>((resolve, reject) => {
    if (!job) return resolve(work());
    checkNotTerminated(job);
    const listeners = (job.onTerminated ??= new Set());
    const listener = (reason: string): void => (cleanUp?.(), reject(refusal(reason)));
    listeners.add(listener);
    work().then(
      (value) => (listeners.delete(listener), resolve(value)),
      (error: Error) => (listeners.delete(listener), reject(error)),
    );
  });
}

/** Aborts when the current job is terminated. Hand it to whatever the job does that is not a call to the device. */
export function jobSignal(): AbortSignal {
  const job = scopeIfAny()?.job;
  if (job?.terminated !== undefined) return AbortSignal.abort(refusal(job.terminated));
  const controller = new AbortController();
  if (job) (job.onTerminated ??= new Set()).add((reason) => controller.abort(refusal(reason)));
  return controller.signal;
}

function refusal(reason: string): CommandError {
  return new CommandError(`this job was ended (${reason}), and can do no more`);
}
