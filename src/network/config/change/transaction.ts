// A whole state run as one change: one diff, one push, one undo.
import { CommandError } from "../../../base/errors.ts";
import type { StoredBackup } from "../../../protocol/backup.ts";
import type { Draft, Load } from "../applier.ts";
import { nothingChanged } from "../errors.ts";
import { applyPlan } from "./apply.ts";
import type { ApplyHooks } from "./apply.ts";
import { joinOptions, newChange, newChangeId } from "./change.ts";
import type { Change, ChangeOptions } from "./change.ts";
import { checkNotPending, checkNotStaged, prepareToPush, push } from "./commit.ts";
import type { ChangeEngine } from "./engine.ts";
import { diffOfSnapshots } from "./own-lines.ts";
import { checkGuards, loadInto, openDraft, predictChange, reviewed } from "./plan.ts";
import type { PlannedChange } from "./plan.ts";
import { recover } from "./recover.ts";
import { saveAfter } from "./save.ts";

export interface LoadHooks extends ApplyHooks {
  /** What the load was made from, if it restores one. */
  backup?: StoredBackup;
}

/** The run up to one of its loads. */
interface RunSoFar {
  loads: Load[];
  options: ChangeOptions;
  /** Each with whether its own load was predicted to satisfy it. */
  verifiers: { verify: NonNullable<ApplyHooks["verify"]>; wasMet: boolean }[];
  /** Of all its loads. */
  diff: string;
  commands: string[];
  unverified: string[];
  endState?: string;
}

const NOTHING: RunSoFar = {
  loads: [],
  options: { save: true },
  verifiers: [],
  diff: "",
  commands: [],
  unverified: [],
};

/** It keeps one draft open, so each load goes to the device once. Whoever has it holds the device's queue throughout. */
export class RunChange {
  #real = NOTHING;
  /** With what dry runs have added since the last real load, which later dry runs build on. */
  #tried: RunSoFar | undefined;
  #open: { id: string; draft: Draft; loads: Load[] } | undefined;
  #baseline: string | undefined;

  /** The snapshot that the run builds on, once it has read one. */
  get baseline(): string | undefined {
    return this.#baseline;
  }

  /** The config as the loads so far would leave it. */
  async endState(engine: ChangeEngine): Promise<string> {
    return this.#soFar(engine).endState ?? (this.#baseline ??= await engine.snapshot());
  }

  /** Gives what this load adds to the run. */
  async add(
    engine: ChangeEngine,
    load: Load,
    options: ChangeOptions,
    { verify }: LoadHooks,
  ): Promise<Change> {
    const { isDryRun } = engine.host;
    if (!this.#open) await recover(engine);
    const before = this.#soFar(engine);
    const joined = joinOptions(before.options, options);
    const { change, prediction } = await this.#plan(engine, [...before.loads, load], joined, false);
    const endState = prediction.endState();
    const diff =
      change.diff === before.diff
        ? ""
        : (before.endState && diffOfSnapshots(engine.applier.syntax, before.endState, endState)) ||
          change.diff;
    const unmet = verify?.(endState);
    if (diff === "") {
      if (unmet !== undefined && !isDryRun) throw nothingChanged(unmet);
      // In a candidate it does no harm, and taking it out would send all the others again. Typed, it might.
      if (engine.applier.kind === "candidate") this.#open!.loads.pop();
      const same = { ...change, loads: [], options, diff, commands: [], unverified: [], notes: [] };
      // As outside a transaction, it makes up for a save that failed before.
      return isDryRun || !engine.journal.unfinished.unsaved
        ? same
        : saveAfter(engine, { ...same, status: "unchanged" });
    }
    if (!isDryRun) checkNotPending(engine);
    if (!isDryRun) await checkNotStaged(engine);
    const verifiers = verify
      ? [...before.verifiers, { verify, wasMet: unmet === undefined }]
      : before.verifiers;
    const now = { ...change, endState, verifiers };
    [this.#real, this.#tried] = isDryRun ? [this.#real, now] : [now, undefined];
    const commands = beyond(before.commands, change.commands);
    return { ...change, diff, commands, unverified: beyond(before.unverified, change.unverified) };
  }

  /** Throws what the guards have against all that a dry run has tried. */
  async check(engine: ChangeEngine): Promise<void> {
    if ((this.#tried ?? this.#real).loads.length > 0) await checkGuards(engine, await this.tried(engine));
  }

  /** All that a dry run has tried, as one change. */
  tried(engine: ChangeEngine): Promise<PlannedChange> {
    const { loads, options } = this.#tried ?? this.#real;
    return this.#plan(engine, loads, options);
  }

  /** What a dry run tries during `work` does not count afterwards. */
  async forgetting<T>(work: () => Promise<T>): Promise<T> {
    const tried = this.#tried;
    return work().finally(() => (this.#tried = tried));
  }

  async commit(engine: ChangeEngine): Promise<Change | undefined> {
    const { loads, options, verifiers } = this.#real;
    if (loads.length === 0) return undefined;
    const plan = await this.#plan(engine, loads, options);
    // A later load may have overruled a state on purpose.
    const endState = plan.prediction.endState();
    const standing = verifiers.filter((each) => !each.wasMet || each.verify(endState) === undefined);
    const verify = (snapshot: string): string | undefined =>
      standing.map((each) => each.verify(snapshot)).find(Boolean);
    // A long run leaves time for others' changes. A device with a candidate sees to that itself.
    if (engine.applier.kind === "lines" && (await engine.snapshot()) !== plan.change.baseline) {
      const earlier = reviewed(plan);
      await this.close();
      return push(engine, { loads, options, verify, reviewed: earlier, staleAdvice: "Run it again." });
    }
    await prepareToPush(engine, options);
    await checkGuards(engine, plan);
    return applyPlan(engine, plan, { verify });
  }

  async close(): Promise<void> {
    const open = this.#open;
    this.#open = undefined;
    await open?.draft.close();
  }

  #soFar({ host }: ChangeEngine): RunSoFar {
    return (host.isDryRun ? this.#tried : undefined) ?? this.#real;
  }

  /** A draft cannot drop a load, so one that holds a load that is not wanted is begun again. */
  async #plan(
    engine: ChangeEngine,
    loads: Load[],
    options: ChangeOptions,
    isWhole = true,
  ): Promise<PlannedChange> {
    const { host, device } = engine;
    if (this.#open?.loads.some((load, at) => load !== loads[at])) await this.close();
    if (!this.#open) {
      const id = newChangeId(host.now());
      this.#open = { id, draft: await openDraft(engine, id, this.#baseline), loads: [] };
      if (this.#real.loads.length > 0 && this.#open.draft.baseline !== this.#baseline) {
        await this.close();
        throw new CommandError(
          "someone changed the config during this run. Nothing was changed. Run it again.",
        );
      }
      this.#baseline = this.#open.draft.baseline;
    }
    const open = this.#open;
    try {
      for (const load of loads.slice(open.loads.length)) {
        await loadInto(open.draft, load);
        open.loads.push(load);
      }
      return await predictChange(
        open.draft,
        newChange(device.address, loads, options, host.now(), open.id),
        isWhole,
      );
    } catch (error) {
      await this.close();
      throw error;
    }
  }
}

/** The lines of `all` after those that it has in common with `earlier`. */
function beyond(earlier: string[], all: string[]): string[] {
  const first = all.findIndex((line, at) => line !== earlier[at]);
  return first < 0 ? [] : all.slice(first);
}
