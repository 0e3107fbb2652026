import { messageOf } from "../base/errors.ts";
import { namesIn } from "../base/files.ts";
import { newJid } from "../base/jid.ts";
import type { Job } from "../protocol/job.ts";
import { recordsFolder } from "../runtime/records.ts";
import type { ReconcilerOwner } from "./reconcile/kind.ts";

/**
 * Has the change engine look into its journal whenever the device or the master is back, and after a job that was cut
 * off. With no journal, nothing loads.
 */
export class ChangeRecovery {
  constructor(private readonly owner: ReconcilerOwner) {}

  start(): void {
    // A running proxy of the same id may be in the middle of that change.
    if (this.owner.isLocal || this.owner.isLazy) return;
    this.run().catch((error: unknown) => this.owner.log.error(messageOf(error)));
  }

  private async run(): Promise<void> {
    const { owner } = this;
    const names = await namesIn(recordsFolder(owner.config.root_dir, owner.id));
    if (!names.some((name) => /^config-journal-\w+$/.test(name))) return;
    const calls = [{ fun: "net.recover_change" }];
    const job: Job = {
      jid: newJid(),
      calls,
      tgt: owner.id,
      tgt_type: "glob",
      user: "schedule",
      module_executors: [],
    };
    await owner.runOwnJob(job, true);
  }
}
