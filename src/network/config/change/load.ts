// What becomes of a load: a part of a whole run, a dry run, a staged change, a commit later, or a commit now.
import { CommandError } from "../../../base/errors.ts";
import type { Load } from "../applier.ts";
import type { ChangeOptions } from "./change.ts";
import { checkNotStaged, push } from "./commit.ts";
import type { ChangeEngine } from "./engine.ts";
import { resultOf } from "./result.ts";
import type { Loaded } from "./result.ts";
import { scheduleCommit } from "./scheduled.ts";
import type { CommitSchedule } from "./scheduled.ts";
import { stage } from "./staged.ts";
import type { RunChange, LoadHooks } from "./transaction.ts";

export interface LoadRequest extends LoadHooks {
  options: ChangeOptions;
  /** False stages it. */
  commit: boolean;
  /** `at` is in seconds since 1970. */
  later?: { at: number; schedule: CommitSchedule };
  transaction?: RunChange;
}

export async function load(engine: ChangeEngine, given: Load, request: LoadRequest): Promise<Loaded> {
  const { options, commit, later, transaction, onOutput, verify, backup } = request;
  const { isDryRun } = engine.host;
  if (transaction) {
    if (!commit || later)
      throw new CommandError("commit=False, commit_in and commit_at are not supported inside a transaction");
    const added = await transaction.add(engine, given, options, { verify, backup });
    return isDryRun ? resultOf(added) : resultOf(added, "Loaded into the transaction.");
  }
  if (!isDryRun) {
    if (!commit) return stage(engine, given, options);
    if (later) return scheduleCommit(engine, later.schedule, { load: given, options, at: later.at });
    await checkNotStaged(engine);
  }
  return resultOf(await push(engine, { loads: [given], options, onOutput, verify }));
}
