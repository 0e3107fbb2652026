// A dry run whose loads are kept, so that they can be reviewed and made on another day.
import { CommandError } from "../../../base/errors.ts";
import type { Mapping } from "../../../base/values/value.ts";
import type { StoredBackup } from "../../../protocol/backup.ts";
import type { Load } from "../applier.ts";
import type { Change, ChangeOptions } from "./change.ts";
import type { ChangeEngine } from "./engine.ts";
import { applyOptions, checkGuards, objectionTo, reviewed } from "./plan.ts";
import type { PlannedChange } from "./plan.ts";
import { RunChange } from "./transaction.ts";
import type { LoadHooks } from "./transaction.ts";

/**
 * A load as it was rendered, or what works its lines out from the config: a state, or a backup, which may be safe to load
 * on one config and not on another. Those that changed nothing count too.
 */
export type RecordedStep =
  | { load: Load; options: ChangeOptions }
  | { backup: StoredBackup; options: ChangeOptions }
  | { state: string; args: Mapping };

export interface ReviewedChange {
  change: Change;
  undo: string[];
  whyNoTimer?: string;
}

/** Any time that a timer can be set to shows whether there is one. */
const TRIAL_SECONDS = 300;

export class RecordedRun extends RunChange {
  readonly steps: RecordedStep[] = [];
  /** How many loads have changed something. */
  changes = 0;

  override async add(
    engine: ChangeEngine,
    load: Load,
    options: ChangeOptions,
    hooks: LoadHooks,
  ): Promise<Change> {
    const change = await super.add(engine, load, options, hooks);
    this.steps.push(hooks.backup ? { backup: hooks.backup, options } : { load, options });
    if (change.diff !== "") this.changes++;
    return change;
  }

  /** Throws what the guards have against it, given that it is made under the device's timer wherever there is one. */
  async review(engine: ChangeEngine): Promise<ReviewedChange> {
    const plan = await this.tried(engine);
    const { change, draft, prediction } = plan;
    if (change.diff === "") return { change: reviewed(plan), undo: [] };
    const options = { ...change.options, revertSeconds: TRIAL_SECONDS };
    const whyNoTimer = await draft.predict(applyOptions(options)).then(() => undefined, reasonOf);
    await checkGuards(engine, whyNoTimer === undefined ? { ...plan, change: { ...change, options } } : plan);
    const notes = [...change.notes, ...(await waivedIn(engine, plan))];
    return { change: { ...reviewed(plan), notes }, undo: prediction.undo(), whyNoTimer };
  }
}

/** What its options let through or leave out. They may stand in a state, which a reviewer is not shown. */
async function waivedIn(engine: ChangeEngine, plan: PlannedChange): Promise<string[]> {
  const options = { ...plan.change.options, revertSeconds: undefined };
  const notes = options.save ? [] : ["With save=False, it is not saved for the next start."];
  for (const [key, name] of [
    ["allowLockout", "allow_lockout"],
    ["allowNoUndo", "allow_no_undo"],
  ] as const) {
    const strict = { ...options, allowLockout: true, allowNoUndo: true, [key]: false };
    const objection =
      options[key] && (await objectionTo(engine, { ...plan, change: { ...plan.change, options: strict } }));
    if (objection) notes.push(`${name}=True lets it through, though ${objection.why.replace(/\.$/, "")}.`);
  }
  return notes;
}

function reasonOf(error: unknown): string {
  if (!(error instanceof CommandError) || error.name !== "CommandError") throw error;
  const reason = error.message.replace(
    /^revert_in is not supported here:? ?|\.? Nothing was changed\.$/g,
    "",
  );
  return reason || "this device has none";
}
