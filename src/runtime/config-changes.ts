// Hands the change engine what it needs of the current job: its records, its dry-run flag and its ending.
import { messageOf } from "../base/errors.ts";
import type { ChangeEngine, ChangeHost } from "../network/config/change/engine.ts";
import type * as Changes from "../network/config/change/index.ts";
import type { Device } from "../network/device.ts";
import { withDevice } from "./device.ts";
import { __opts__ } from "./dunders.ts";
import { log } from "./current-minion.ts";
import { minionRecord } from "./records.ts";
import { currentScope, runInScope } from "./scope.ts";
import { stopSignal, uninterrupted } from "./termination.ts";

export const loadChanges = (): Promise<typeof Changes> => import("../network/config/change/index.ts");

export const loadHistory = (): Promise<typeof import("./change-history.ts")> => import("./change-history.ts");

export function changeHost(isDryRun = __opts__.test): ChangeHost {
  const { job, runtime } = currentScope("A config change");
  return {
    records: minionRecord,
    isDryRun,
    run: job?.stateRun,
    user: job?.user,
    jid: job?.jid,
    now: Date.now,
    uninterrupted,
    noteProgress: (text) => void (job && (job.progress = text)),
    announce: (data) => runtime.minion?.announce("change", data),
  };
}

/** Holds the device's queue for all of `work`. */
export async function withChangeEngine<T>(
  work: (engine: ChangeEngine, changes: typeof Changes) => Promise<T>,
  host = changeHost(),
): Promise<T> {
  const { minion } = currentScope().runtime;
  let stored: Promise<void> | undefined;
  return withDevice(async (device) => {
    const [changes, { ChangeRecorder }] = await Promise.all([loadChanges(), loadHistory()]);
    // Another context's config is not this minion's.
    const isRecorded = minion && !host.isDryRun && device.cli?.movedTo === undefined;
    const history = isRecorded ? new ChangeRecorder(minion, device) : undefined;
    try {
      return await changes.ChangeEngine.use(device, host, (engine) => work(engine, changes), history);
    } finally {
      stored = (await history?.finish())?.stored;
    }
  }).finally(() => stored);
}

/** Runs states whose config changes are saved together at the end, also if the job is ended. */
export async function savingOnce<T>(work: () => Promise<T>): Promise<{ result: T; saveFailure?: string }> {
  const scope = currentScope();
  const { job } = scope;
  if (!job || job.stateRun) return { result: await work() };
  const run = (job.stateRun = {} as NonNullable<typeof job.stateRun>);
  let saving: Promise<string | undefined> | undefined;
  const save = (): Promise<string | undefined> | undefined => {
    const { unsaved } = run;
    if (unsaved === undefined) return undefined;
    return (saving ??= runInScope({ ...scope, isFinishing: true }, () =>
      withChangeEngine((engine, { saveRun }) => saveRun(engine, unsaved), changeHost(false)).then(
        () => undefined,
        (error: unknown) => (
          log.error(`A state run's changes are not saved: ${messageOf(error)}`),
          messageOf(error)
        ),
      ),
    ));
  };
  // The state that is at work may never return.
  const onStop = (): void => void save();
  const stop = stopSignal();
  stop.addEventListener("abort", onStop);
  try {
    return { result: await work(), saveFailure: await save() };
  } finally {
    await save();
    stop.removeEventListener("abort", onStop);
    job.stateRun = undefined;
  }
}

/** `withDevice`, for a user's commands. One that does more than show may reload the device, so a state run first saves what it has put off. */
export function withDeviceFor<T>(commands: string[], work: (device: Device) => Promise<T>): Promise<T> {
  if (currentScope().job?.stateRun?.unsaved === undefined) return withDevice(work);
  const saving = withChangeEngine(async (engine, { savePutOff }) => {
    const shows = engine.device.platform?.shows;
    if (!commands.every((command) => shows?.test(command))) await savePutOff(engine);
  });
  return saving.then(() => withDevice(work));
}
