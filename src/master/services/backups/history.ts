// Puts the parts of the history of configs together.
import { timeSlicer } from "../../../base/async/time-slicer.ts";
import { logFailure } from "../../../base/log.ts";
import { Queue } from "../../../base/async/queue.ts";
import { readEach, writeEach } from "../../store/large-results.ts";
import type { Store } from "../../store/store.ts";
import { IMPORTED_TAG } from "../events/tags.ts";
import type { JobServices } from "../jobs/jobs.ts";
import type { MasterIdentity } from "../keys/identity.ts";
import type { Plans } from "../plans/plans.ts";
import { currentMaskingRules } from "../secrets/platforms.ts";
import { findAuthor } from "./authors.ts";
import { Backups } from "./backups.ts";
import { ChangeLog } from "./change-log.ts";
import { LoggedChanges } from "./logged-changes.ts";
import { BackupMirror } from "./mirror.ts";
import { BackupRecords } from "./records.ts";

export interface HistoryServices {
  backups: Backups;
  backupMirror: BackupMirror;
  loggedChanges: LoggedChanges;
}

interface History {
  services: HistoryServices;
  stop(this: void): Promise<void>;
}

export async function openHistory(
  store: Store,
  services: JobServices & { identity: MasterIdentity; plans: Plans },
): Promise<History> {
  const { bus, config, identity, jobs, peers, plans } = services;
  const records = new BackupRecords(store, () => identity.current.key, await identity.formerKeys());
  const changeLog = new ChangeLog(peers);
  const loggedChanges = new LoggedChanges(store, { ...services, changeLog });
  await loggedChanges.resume();
  const backupMirror = new BackupMirror(records, services);
  const backups = new Backups(records, {
    keep: () => config().keep_backups,
    findAuthor: (reading) => findAuthor({ jobs: jobs.store, plans, changeLog }, reading),
    maskingRules: () => currentMaskingRules(config()),
    onVersion(id, version) {
      backupMirror.noteVersion(id);
      bus.publish(`salt/backup/${id}/stored`, { id, version });
    },
  });
  const [sealing, stopping] = [new Queue(), new AbortController()];
  const seal = (): void =>
    void sealing
      .run(() => sealOldBackups(backups, stopping.signal))
      .catch(logFailure("Older backups are not all sealed yet; the next start goes on with them"));
  bus.subscribe(({ tag, isForeign }) => void (tag === IMPORTED_TAG && !isForeign && seal()));
  seal();
  return {
    services: { backups, backupMirror, loggedChanges },
    async stop() {
      stopping.abort();
      loggedChanges.stop();
      await Promise.all([backupMirror.stop(), sealing.drained()]);
    },
  };
}

/** Meanwhile they can be read as they are. */
export async function sealOldBackups(backups: Backups, stop: AbortSignal): Promise<void> {
  const { records } = backups;
  const [ranges, pause] = [await records.ranges(), timeSlicer()];
  const findUnsealed = async (id: string): Promise<true | undefined> => {
    if (stop.aborted) return undefined;
    await pause();
    const { oldest, newest } = ranges.get(id)!;
    return (await records.isSealed(id, oldest)) && (await records.isSealed(id, newest)) ? undefined : true;
  };
  await writeEach(readEach([...ranges.keys()], findUnsealed, true), async ([id]) => {
    if (!stop.aborted) await backups.seal(id);
  });
}
