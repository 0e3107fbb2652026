// Works out a device's part of a plan, by a dry run whose loads are kept.
import { CommandError } from "../../base/errors.ts";
import { sha256 } from "../../base/files.ts";
import { MASK, maskForms, maskSecrets } from "../../base/secrets/masker.ts";
import { toValue } from "../../base/values/convert.ts";
import { str } from "../../base/values/repr.ts";
import { isMapping } from "../../base/values/value.ts";
import type { Value } from "../../base/values/value.ts";
import { RecordedRun } from "../../network/config/change/recorded-run.ts";
import type { RecordedStep } from "../../network/config/change/recorded-run.ts";
import type { PlanChecks } from "../../network/config/change/records.ts";
import { checkAddress } from "../../network/config/change/plan-turn.ts";
import { loadOfBackup } from "../../network/config/change/restore.ts";
import { masked } from "../../network/config/change/result.ts";
import { need } from "../../network/device.ts";
import { guardsOf } from "../../network/guards.ts";
import { GUARDS } from "../../protocol/plan.ts";
import type { DeviceReview } from "../../protocol/plan.ts";
import { withChangeEngine } from "../config-changes.ts";
import { currentRetcode } from "../current-job.ts";
import { currentMinion } from "../current-minion.ts";
import { withDevice } from "../device.ts";
import { callFunction } from "../dunders.ts";
import { kw } from "../fn.ts";
import type { OpenTransaction } from "../runtime.ts";
import { withOverlay } from "../scope.ts";
import { withTransaction } from "../transaction.ts";
import { prepareChecks } from "./checks.ts";
import { packPart, unpackPart } from "./part.ts";

/** A dry run that has ended, with its device still held. */
export interface Trial {
  run: RecordedRun;
  /** The states that would change something other than config. */
  others: string[];
}

/** Runs `work` as a dry run, and throws if it fails. */
export function withTrial<T>(
  work: (run: RecordedRun) => Promise<unknown>,
  then: (trial: Trial) => Promise<T>,
): Promise<T> {
  const trial: Trial = { run: new RecordedRun(), others: [] };
  const { run } = trial;
  return withOverlay({ opts: { test: true } }, () =>
    withDevice(async (device) => {
      need(device, "config", "a plan");
      try {
        const failure = failureIn(toValue(await withTransaction(transactionOf(trial), () => work(run))));
        if (failure !== undefined) throw new CommandError(failure);
        return await then(trial);
      } finally {
        await run.close();
      }
    }),
  );
}

function transactionOf({ run, others }: Trial): OpenTransaction {
  return {
    offline: false,
    config: run,
    commit: () => Promise.reject(new CommandError("a dry run cannot commit")),
    discard: () => run.close(),
    async callState({ id, fun, args, fromConfig }, call) {
      const [count, changes] = [run.steps.length, run.changes];
      const outcome = await call();
      if (fromConfig) run.steps.splice(count, Infinity, { state: fun, args });
      const wouldAct = outcome.result === null || (outcome.result && Object.keys(outcome.changes).length > 0);
      if (wouldAct && run.changes === changes) others.push(`${id} (${fun})`);
      return outcome;
    },
    tryState(work) {
      const counts = [run.steps.length, others.length] as const;
      return run.forgetting(work).finally(() => ([run.steps.length, others.length] = counts));
    },
  };
}

export function failureIn(result: Value): string | undefined {
  if (!isMapping(result))
    return [result]
      .flat()
      .map((line) => str(line))
      .join("\n");
  if ("result" in result) return result.result === false ? str(result.comment ?? "") : undefined;
  const failed = Object.values(result)
    .filter(isMapping)
    .filter((state) => state.result === false);
  const lines = failed.map(
    ({ __id__, name, comment }) => `the state ${str(__id__ ?? name ?? "")} failed: ${str(comment ?? "")}`,
  );
  return (
    lines.join("\n") || (currentRetcode() === 0 ? undefined : "these SLS files hold no state for this minion")
  );
}

export async function preparePart(
  plan: string,
  checks: string[],
  work: () => Promise<unknown>,
): Promise<DeviceReview> {
  const prepared = await prepareChecks(checks);
  return withTrial(work, (trial) => store(plan, trial, prepared));
}

/** Plans what was rendered again, on the config as it is now. */
export async function refreshPart(plan: string): Promise<DeviceReview> {
  const { change, steps, checks } = unpackPart((await currentMinion().plans.get(plan)).part);
  const replay = async (run: RecordedRun): Promise<unknown> => {
    await withChangeEngine(async (engine) => checkAddress(engine, change));
    for (const step of steps) await take(run, step);
    run.steps.splice(0, Infinity, ...steps);
    return {};
  };
  return withTrial(replay, (trial) => store(plan, trial, checks));
}

async function take(run: RecordedRun, step: RecordedStep): Promise<void> {
  if (!("state" in step))
    return withChangeEngine(async (engine) => {
      const load = "load" in step ? step.load : await loadOfBackup(engine, step.backup);
      await run.add(engine, load, step.options, {});
    });
  const failure = failureIn(toValue(await callFunction("states", step.state, [kw(step.args)])));
  if (failure !== undefined) throw new CommandError(failure);
}

async function store(plan: string, { run, others }: Trial, checks: PlanChecks): Promise<DeviceReview> {
  if (others.length > 0)
    throw new CommandError(
      `a plan holds only config, and these states would change something else: ${others.join(", ")}. Leave them out with exclude, and run them by themselves`,
    );
  const { change, undo, whyNoTimer, guards } = await withChangeEngine(async (engine) => ({
    ...(await run.review(engine)),
    guards: await guardsOf(engine.device, GUARDS),
  }));
  await run.close();
  const bytes = packPart({ change, steps: run.steps, checks, hasTimer: whyNoTimer === undefined });
  const lines = [...change.diff.split("\n"), ...change.commands];
  const [diff, commands] = [masked(change.diff.split("\n")), masked(change.commands)];
  const isHidden = [...diff, ...commands].some((line) => line.includes(MASK));
  return {
    part: await currentMinion().plans.put(plan, bytes),
    address: change.address,
    baseline: sha256(maskForms(change.baseline.split("\n")).join("\n")).slice(0, 16),
    ...(isHidden && { unmasked: sha256([plan, ...lines].join("\n")) }),
    diff: diff.join("\n"),
    commands,
    undo: masked(undo),
    unverified: masked(change.unverified),
    notes: change.notes.map((note) => maskSecrets(note)),
    ...(whyNoTimer !== undefined && { whyNoTimer }),
    guards,
  };
}
